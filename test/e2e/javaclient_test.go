//go:build e2e && javaclient

package e2e

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/cacheclient"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func (s *scene) startJavaClient() traffic.Java {
	return traffic.StartJava(s, kube.Get(s, s.Namespace, "test-arcus-mc", &corev1.Secret{}).Data)
}

func TestTheJavaClientOutlivesItsEnsemble(t *testing.T) {
	t.Parallel()
	s := withEnsemble(t, 1)
	s.createCache(1)
	java := s.startJavaClient()
	require.Equal(t, "true", java("set", "key", "before"))

	s.wipeMembers(0)
	s.zk.AwaitFault(arcusv1.ReasonQuorumLost, "to start empty")
	s.recoverEnsemble(1)

	// Only through ZooKeeper can it learn of a new node.
	s.Kubectl("scale", "mc/test", "--replicas=2")
	s.cache.AwaitReady()
	pods := s.cache.Pods(t)
	key := ownKeys(pods)[1]
	rig.Await(t, func(c *assert.CollectT) {
		require.Equal(c, pods[1].Status.PodIP+":11211", java("owner", key))
		assert.Equal(c, "true", java("set", key, "after"))
	})
}

func TestTheJavaClientAgreesWithOurRing(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.nameZooKeeperInFull()
	s.createCache(3)
	java, ours := s.startJavaClient(), cacheclient.New(t.Context(), s.ensemble, "test", zookeeper.DialDirect)

	for _, replicas := range []int{3, 5, 2} {
		s.Kubectl("scale", "mc/test", fmt.Sprint("--replicas=", replicas))
		s.cache.AwaitReady()
		keys := make([]string, 2000)
		rig.Await(t, func(c *assert.CollectT) {
			for i := range keys {
				keys[i] = fmt.Sprintf("user:%d-%d", replicas, i)
				owner, err := ours.Owner(t.Context(), keys[i])
				require.NoError(c, err)
				require.Equal(c, owner, java("owner", keys[i]))
			}
		})
		for _, key := range keys {
			require.Equal(t, "true", java("set", key, "of-"+key))
		}
		// The servers must agree too, or their scrub destroys live keys.
		for ordinal := range replicas {
			s.use(s, s.pod(t, ordinal), func(conn *arcus.Conn) { require.NoError(t, conn.ScrubStale(t.Context())) })
		}
		for _, key := range keys {
			value, err := ours.Get(t.Context(), key)
			require.NoError(t, err)
			require.Equal(t, []string{"of-" + key, "of-" + key}, []string{string(value), java("get", key)})
		}
	}
}

func TestTheJavaClientFindsMigratedKeysOnTheirNewOwners(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.nameZooKeeperInFull()
	s.createCache(3, migrating(20, endlessSession))
	java, owners := s.startJavaClient(), map[string]string{}
	for i := range 2000 {
		key := fmt.Sprint("user:", i)
		require.Equal(t, "true", java("set", key, "of-"+key))
		owners[key] = java("owner", key)
	}
	for _, change := range ringChanges {
		change.do(s)
		var moved int
		for key, was := range owners {
			require.Equal(t, "of-"+key, java("get", key), change.name)
			if owners[key] = java("owner", key); owners[key] != was {
				moved++
			}
		}
		assert.Greater(t, moved, 300, change.name)
	}
}

func TestTheJavaClientWritesToMastersAndFollowsAFailover(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.nameZooKeeperInFull()
	s.createCache(3, replicated)
	java, ours := s.startJavaClient(), cacheclient.New(t.Context(), s.ensemble, "test", zookeeper.DialDirect)
	master := s.member(t, "test-arcus-mc-g1-0")

	var before string
	for _, round := range []struct {
		name    string
		disturb func()
	}{
		{"start", func() {}},
		{"failover", newKiller(t, master).aim(master, "memcached")},
		{"switchover", func() { s.Kubectl("delete", "pod", "test-arcus-mc-g2-0") }},
	} {
		round.disturb()
		owners := map[string]bool{}
		for i := range 300 {
			key := fmt.Sprint("user:", i)
			rig.Await(t, func(c *assert.CollectT) {
				require.Contains(c, []string{cmp.Or(before, "null"), round.name}, java("get", key))
				require.Equal(c, "true", java("set", key, round.name))
				owner, err := ours.Owner(t.Context(), key)
				require.NoError(c, err)
				require.Equal(c, owner, java("owner", key))
				owners[owner] = true
			})
		}
		rig.Await(t, func(c *assert.CollectT) {
			for _, group := range s.cache.Get(c).Status.Groups {
				assert.Contains(c, owners, s.member(c, group.Master).Status.PodIP+":11211", round.name)
			}
		})
		before = round.name
	}
	groups := s.cache.AwaitReady().Status.Groups
	assert.Equal(t, []string{"test-arcus-mc-g1-1", "test-arcus-mc-g2-1"}, []string{groups[1].Master, groups[2].Master})
}
