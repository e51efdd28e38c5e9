//go:build integration

package clients

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const sharedKeys = 300

// sharing counts the keys that one client finds of those that another has stored.
type sharing struct{ fromRing, toRing, afterScrub int }

func store(t *testing.T, ask client, keys []string) {
	for _, key := range keys {
		require.Equal(t, "true", ask("set", key, key))
	}
	find(ask, keys) // After that, the writes that asked for no reply have been done.
}

func find(ask client, keys []string) (found int) {
	for _, key := range keys {
		if ask("get", key) == key {
			found++
		}
	}
	return found
}

// share has a client that knows the ring and another read each other's keys. Then each node deletes what it does not own.
func share(t *testing.T, cache *routed.Cache, ring, other client) (s sharing) {
	prefix := rand.Text()
	rings, others := numbered(prefix+":ring", sharedKeys), numbered(prefix+":other", sharedKeys)
	store(t, ring, rings)
	store(t, other, others)
	s.fromRing, s.toRing = find(other, rings), find(ring, others)
	for _, node := range cache.All {
		conn, err := arcus.Dial(t.Context(), node.Address)
		require.NoError(t, err)
		require.NoError(t, conn.ScrubStale(t.Context()))
		conn.Close()
	}
	s.afterScrub = find(other, others)
	return s
}

func checkSharing(t *testing.T, startRingClient func(*routed.Cache, environment) client) {
	cache, env := startProtected(t, protection{}, routed.Options{Agents: true})
	ring := startRingClient(cache, env)

	var nodes []string
	for _, node := range cache.All {
		nodes = append(nodes, node.Address)
	}
	hashing := script(python, "testdata/driver.py", "pymemcache-hashing")(t, env.with("ARCUS_ROUTER_ADDRESS", strings.Join(nodes, ",")))
	lost := share(t, cache, ring, hashing)
	t.Logf("of %d keys, with pymemcache's HashClient at the nodes: %+v", sharedKeys, lost)
	assert.Less(t, max(lost.fromRing, lost.toRing, lost.afterScrub), sharedKeys, "the check can fail in each way")

	for library, start := range libraries {
		assert.Equal(t, sharing{sharedKeys, sharedKeys, sharedKeys}, share(t, cache, ring, start(t, env)), library)
	}
}

func TestClientsShareKeysWithOneThatKnowsTheRing(t *testing.T) {
	t.Parallel()
	checkSharing(t, func(cache *routed.Cache, _ environment) client {
		owners, conns := cache.Ring(), map[string]*traffic.Conn{}
		for _, node := range cache.All {
			conns[node.Address] = traffic.Connect(t, node.Address)
		}
		return func(words ...string) string {
			owner := conns[owners.Owner(words[1])]
			if words[0] == "set" {
				return fmt.Sprint(owner.Must(fmt.Sprintf("set %s 0 0 %d\r\n%s", words[1], len(words[2]), words[2]))[0] == "STORED")
			}
			return append(owner.Must("get "+words[1]), "null", "null")[1]
		}
	})
}
