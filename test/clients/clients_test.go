//go:build integration

// Package clients runs real client libraries, and the manual's examples, against a cache of three nodes.
package clients

import (
	"maps"
	"testing"
	"time"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	// Debian's packages are for this one, whichever comes first on PATH.
	python = "/usr/bin/python3"
	user   = "app"
)

// environment holds an application's variables.
type environment map[string][]byte

func (e environment) with(name, value string) environment {
	changed := maps.Clone(e)
	changed[name] = []byte(value)
	return changed
}

// client takes a command of testdata/driver.py, and answers with a value, null, true, false, or "failed: " and why.
type client func(words ...string) string

// libraries start each client with its default options, unless its name says otherwise.
var libraries = map[string]func(testing.TB, environment) client{
	"pymemcache":              script(python, "testdata/driver.py", "pymemcache"),
	"pymemcache with replies": script(python, "testdata/driver.py", "pymemcache-with-replies"),
	"pylibmc":                 script(python, "testdata/driver.py", "pylibmc"),
	"php-memcached":           script("php", "testdata/driver.php", "text"),
	"gomemcache":              startGomemcache,
}

func script(command ...string) func(testing.TB, environment) client {
	return func(t testing.TB, env environment) client { return traffic.Drive(t, env, command...) }
}

// protection is what stands between a client and the cache.
type protection struct{ tls, password, certificate bool }

// startProtected returns a cache with a router, and what an application needs to use either.
func startProtected(t *testing.T, p protection, options routed.Options) (*routed.Cache, environment) {
	if options.Nodes = 3; p.password || p.certificate {
		options.Users = routed.NewUsers(t, map[string][]string{user: {"kv", "attr", "flush"}})
	}
	cache := routed.StartCache(t, options)
	env := environment{}.with("ARCUS_ADDRESS", cache.ZooKeeper.Server).with("ARCUS_SERVICE_CODE", cache.Code)
	if p.password {
		env = env.with("ARCUS_USERNAME", user).with("ARCUS_PASSWORD", routed.Password(user))
	}
	var flags []string
	if p.tls {
		server, mounted := routed.NewTLS(t), routed.NewVolume(t)
		files := map[string][]byte{"ca.crt": server.PEM}
		if flags = server.Flags(); p.certificate {
			flags, files = server.ClientFlags(), server.Secret(server.Client(user, time.Hour))
		}
		mounted.Write(files)
		env = env.with("CACHE_TLS_DIR", mounted.File(""))
	}
	return cache, env.with("ARCUS_ROUTER_ADDRESS", cache.StartRouter(flags...).Address)
}
