//go:build integration

package clients

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const (
	// A client that asks for no reply cannot tell which, so the next read has to.
	trueOrFalse = "true|false"
	// unsupported is the answer of a library that has no such call.
	unsupported = "unsupported"
	failure     = "^failed: "
)

// The other libraries are built on libmemcached, which has no TLS.
var withTLS = []string{"gomemcache", "pymemcache", "pymemcache with replies"}

func numbered(prefix string, count int) (keys []string) {
	for i := range count {
		keys = append(keys, fmt.Sprint(prefix, i))
	}
	return keys
}

// exercise begins with an empty cache, and leaves one.
func exercise(t *testing.T, ask client) {
	many := strings.Join(numbered("many:", 300), " ")
	for _, step := range []struct{ command, want string }{
		{"set-many " + many, "true"}, {"get-many missing " + many + " absent", "300"}, {"get login", "null"},
		{"items", "30[0-3]|" + unsupported}, // A node that is in ZooKeeper stores a key of its own.
		{"version", `1\.1\d\.\d.*|` + unsupported},

		{"get word", "null"}, {"replace word no", trueOrFalse}, {"get word", "null"},
		{"add word b", "true"}, {"add word no", trueOrFalse}, {"get word", "b"},
		{"append word c", "true"}, {"prepend word a", "true"}, {"get word", "abc"},
		{"replace word new", "true"}, {"gets word", "new"},
		{"cas word swapped", "true"}, {"cas word late", "false"}, {"get word", "swapped"},
		{"delete word", "true"}, {"get word", "null"},

		{"set count 40", "true"}, {"incr count 5", "45"}, {"decr count 3", "42"}, {"get count", "42"},
		{"touch count 600", "true"}, {"get count", "42"},
		{"touch count 1000000000", "true"}, {"get count", "null"}, // That is a date in 2001.

		{"round-trip bytes 256", "true"}, {"round-trip large 1000000", "true"},
		{"flush", "true"}, {"get-many " + many, "0"},
	} {
		require.Regexp(t, "^("+step.want+")$", ask(strings.Fields(step.command)...), "%.60s", step.command)
	}
}

func TestClientsWorkThroughTheRouter(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]protection{
		"open": {}, "TLS": {tls: true}, "password": {password: true},
		"TLS and password": {tls: true, password: true}, "client certificate": {tls: true, certificate: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, env := startProtected(t, p, routed.Options{})
			for _, library := range slices.Sorted(maps.Keys(libraries)) {
				t.Run(library, func(t *testing.T) {
					start := func() client { return libraries[library](t, env) }
					if p.tls && !slices.Contains(withTLS, library) {
						assertFailsWithoutTimeout(t, start()("set", "key", "value"))
						return
					}
					ask := start()
					if p.password {
						assert.Regexp(t, failure, start()("incr", "key", "1"), "without a login")
						assert.Regexp(t, failure, start()("login", user, "wrong"))
						require.Equal(t, "true", ask("login", user, routed.Password(user)))
					}
					exercise(t, ask)
				})
			}
		})
	}
}

func assertFailsWithoutTimeout(t *testing.T, answer string) {
	t.Helper()
	assert.Regexp(t, failure, answer)
	assert.NotRegexp(t, `(?i)timeout|timed out`, answer)
}

func TestClientsGoOnAfterAValueThatIsTooLarge(t *testing.T) {
	t.Parallel()
	_, env := startProtected(t, protection{}, routed.Options{})
	for library, start := range libraries {
		ask := start(t, env)
		require.Equal(t, "true", ask("set", "key", "old"), library)
		assert.Regexp(t, failure+"|^false$", ask("round-trip", "key", "2000000"), library)
		assert.Equal(t, "null", ask("get", "key"), library)
	}
}

func TestTheBinaryProtocolFailsWithoutATimeout(t *testing.T) {
	t.Parallel()
	_, env := startProtected(t, protection{}, routed.Options{})
	for _, command := range [][]string{{python, "testdata/driver.py", "pylibmc-binary"}, {"php", "testdata/driver.php", "binary"}} {
		assertFailsWithoutTimeout(t, script(command...)(t, env)("set", "key", "value"))
		assert.Equal(t, "null", script(command...)(t, env)("get", "key"), "libmemcached reports a refused read as a miss")
	}
}

func TestMemccapableFindsNoDifference(t *testing.T) {
	t.Parallel()
	cache, env := startProtected(t, protection{}, routed.Options{})
	traffic.CompareMemccapable(t, cache.StartNode().Address, string(env["ARCUS_ROUTER_ADDRESS"]))
}
