//go:build integration

package integration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	replicatedList = "/arcus_repl/cache_list/test"
	mirrorSecret   = "test-arcus-mc-mirror"
)

func replicatedByAgents(c *arcusv1.ArcusMemcached) {
	c.Spec.Replication, c.Spec.Image.Name = &arcusv1.Replication{}, openSourceImage
}

func TestReplicationByAgents(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	for name, run := range map[string]func(*scene, *kube.Cache){
		"vacates a group only when all are gone": vacatesGroups,
		"keeps the mirror key":                   keepsTheMirrorKey,
		"takes over from pods that are gone":     takesOverPersistentEntries,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, server)
			cache := s.create("test", 2, replicatedByAgents)
			require.Equal(t, "Agent", cache.AwaitReady().Status.ReplicatedBy)
			s.kubelet.takeHistory()
			run(s, cache)
		})
	}
}

func vacatesGroups(s *scene, cache *kube.Cache) {
	lose := func(pod string) {
		s.kubelet.with(func() { s.kubelet.frozen = append(s.kubelet.frozen, pod) })
		s.Kubectl("delete", "pod", pod, "--force", "--grace-period=0")
	}
	listed := s.znodes.List(s, replicatedList)
	lose("test-arcus-mc-g0-1")
	cache.AwaitFault(arcusv1.ReasonNoSlave, "group g0 has no slave")
	assert.Equal(s, listed, s.znodes.List(s, replicatedList), "a single entry is for the agents to remove")

	lose("test-arcus-mc-g0-0")
	s.AwaitEvent("GroupLost", "Group g0 has lost every member")
	assert.Equal(s, append([]string{"g0^M^127.1.0.1:1-vacant"}, listed[2:]...), s.znodes.List(s, replicatedList))
	assert.Equal(s, arcusv1.ReplicationGroup{Name: "g0"}, cache.AwaitFault(arcusv1.ReasonNoMaster, "group g0 has no master").Status.Groups[0])
}

func keepsTheMirrorKey(s *scene, cache *kube.Cache) {
	key := func(t require.TestingT) string {
		return string(kube.Get(t, s.Namespace, mirrorSecret, &corev1.Secret{}).Data[resources.MirrorKeyField])
	}
	first := key(s)
	require.GreaterOrEqual(s, len(first), 32)
	binding := kube.Get(s, s.Namespace, workload, &corev1.Secret{})
	assert.NotContains(s, fmt.Sprintf("%s", binding.Data)+s.Kubectl("get", "mc,statefulsets,pods,events", "-o", "yaml"), first)

	// Without its label the Secret is missing from the operator's cache, as it is from one that lags.
	s.Kubectl("label", "secret", mirrorSecret, resources.ManagedByLabel+"-")
	rig.Await(s, func(c *assert.CollectT) {
		assert.Contains(c, kube.Get(c, s.Namespace, mirrorSecret, &corev1.Secret{}).Labels, resources.ManagedByLabel)
	})
	assert.Equal(s, first, key(s))

	s.Kubectl("delete", "secret", mirrorSecret, "--wait=false")
	rig.Await(s, func(c *assert.CollectT) { assert.NotContains(c, []string{"", first}, key(c)) })
	cache.AwaitReady()
	assert.Empty(s, s.kubelet.takeHistory())
}

func takesOverPersistentEntries(s *scene, cache *kube.Cache) {
	s.Kubectl("delete", "mc/test", "--cascade=orphan")
	successor := s.create("next", 0, replicatedByAgents, func(c *arcusv1.ArcusMemcached) {
		c.Spec.ServiceCode = cache.Name
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, arcusv1.TakeOverAnnotation, s.ID+"/test")
	})
	successor.AwaitFault(arcusv1.ReasonServiceCodeTaken, "wait until that one is gone")
	assert.Len(s, s.znodes.List(s, replicatedList), 4)

	s.Kubectl("delete", "statefulsets", "--all")
	successor.AwaitReady()
	assert.Empty(s, s.znodes.List(s, replicatedList))
}
