//go:build e2e

package nodes

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestANodeThatIsCutOffComesBackWithNoOldValue(t *testing.T) {
	s := withCache(t, asItComes)
	node := s.nodeOfLeadingOperator()
	pod := s.podOn(node, s.cache.Pods(t))
	s.watchFromBeside(node)
	checker, verifyWrites := s.startChecker(1000), s.startWriter()
	audit := func() {
		s.awaitWholeRing()
		s.zk.AwaitReady()
		wrong, kept := checker.Audit()
		t.Logf("%.2f of the keys are left", kept)
		assert.Empty(t, wrong)
	}

	t.Log("it is back before its pod is replaced, and its keys have been changed elsewhere")
	reconnect := s.disconnect(node)
	s.awaitOutOfRing(pod)
	checker.AwaitWrites(2000)
	reconnect()
	audit()
	require.Equal(t, pod.UID, kube.Get(t, s.Namespace, pod.Name, &corev1.Pod{}).UID)

	t.Log("it is back after that, with a server that no pod stands for")
	reconnect = s.disconnect(node)
	s.awaitOutOfRing(pod)
	s.Kubectl("delete", "pod", pod.Name, "--wait=false") // Kubernetes would, most of a minute later.
	rig.Await(t, func(c *assert.CollectT) { assert.True(c, s.isReplaced(c, pod)) })
	s.AwaitEvent(arcusv1.ReasonPodLost, node)
	s.awaitWholeRing()
	ringVersion := s.znodes.Stat(t, cacheList).Cversion

	// The kubelet stops that server as soon as it hears from the API server, so it is the last to.
	rig.Run(t, "ip", "route", "add", "blackhole", pod.Status.HostIP)
	tellKubelet := sync.OnceFunc(func() { rig.Run(t, "ip", "route", "delete", "blackhole", pod.Status.HostIP) })
	defer tellKubelet()
	reconnect()
	zombie := &fleet.Pod{Object: pod}
	rig.Await(t, func(c *assert.CollectT) {
		zombie.AskAgent(t.Context(), clusternet.Direct{})
		require.NotNil(c, zombie.Agent)
		assert.Contains(c, zombie.Agent.Obstacle, "has taken its place")
	})
	tellKubelet()
	rig.Await(t, func(c *assert.CollectT) {
		zombie.AskAgent(t.Context(), clusternet.Direct{})
		assert.Nil(c, zombie.Agent)
	})
	audit()
	assert.Equal(t, ringVersion, s.znodes.Stat(t, cacheList).Cversion, "the ring has not changed even for a moment")
	verifyWrites()
}
