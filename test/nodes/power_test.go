//go:build e2e

package nodes

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// One loss serves for all that has to get over it, since Kubernetes takes most of a minute to notice each.
func TestANodeLosesPower(t *testing.T) {
	s := withCache(t, func(z *arcusv1.ArcusZookeeper) { z.Spec.Storage.StorageClassName = new("node-bound") })
	node := s.nodeOfLeadingOperator()
	roaming := s.Ensemble("roaming").Create(asItComes)
	roaming.AwaitReady()
	sole := s.Ensemble("sole")
	s.onlyOn(node, func() {
		sole.Create(func(z *arcusv1.ArcusZookeeper) {
			z.Spec.Replicas, z.Spec.Storage.StorageClassName = new(int32(1)), new("node-bound")
		}).AwaitReady()
	})
	cachePod, member := s.podOn(node, s.cache.Pods(t)), s.podOn(node, s.zk.Pods(t))
	s.podOn(node, roaming.Pods(t))
	s.watchFromBeside(node)
	checker, verifyWrites := s.startChecker(1000), s.startWriter()
	sessions := s.sessions()

	t.Logf("%s, which has the leading operator, loses power; %s leads the ensemble", node, s.zk.Get(t).Status.Leader)
	s.cutPower(node)
	cut := time.Now()
	s.awaitOutOfRing(cachePod)
	t.Logf("its cache pod is out of the ring after %s", time.Since(cut).Round(time.Second))
	for _, ensemble := range []*kube.Ensemble{s.zk, roaming} {
		status := ensemble.AwaitFault(arcusv1.ReasonPodLost, fmt.Sprintf("only if Kubernetes node %s is off for good, delete that Node", node)).Status
		assert.Equal(t, "2/3", status.Ready)
	}
	t.Logf("the ensembles name the node after %s", time.Since(cut).Round(time.Second))
	rig.Await(t, func(c *assert.CollectT) { assert.True(c, s.isReplaced(c, cachePod)) })
	t.Logf("the cache pod is replaced after %s", time.Since(cut).Round(time.Second))
	s.awaitWholeRing()
	wrong, kept := checker.Audit()
	assert.Empty(t, wrong)
	// The Service leads to the lost member until Kubernetes notices, so by bad luck another cache node's session expires too.
	lasted := len(slices.DeleteFunc(s.sessions(), func(session int64) bool { return !slices.Contains(sessions, session) }))
	t.Logf("%d of the other 2 cache nodes kept their sessions, and %.2f of the keys are left", lasted, kept)
	assert.InDelta(t, float64(lasted)/3, kept, 0.15)

	t.Log("deleting the Node is all that a member needs whose volume can follow it")
	s.Kubectl("delete", "node", node)
	roaming.AwaitReady()

	t.Log("a member whose volume cannot is told to take a new one, unless that holds the last copy")
	last := sole.AwaitFault(arcusv1.ReasonVolumeFailed, "may hold the last copy").Status.Message
	assert.NotContains(t, last, "delete")
	claim := "data-" + member.Name
	s.zk.AwaitFault(arcusv1.ReasonVolumeFailed, fmt.Sprintf("delete claim %s and the pod", claim))
	s.Kubectl("delete", "--wait=false", "pvc/"+claim, "pod/"+member.Name) // Both names come back, and kubectl can miss the gap.
	require.Equal(t, "3/3", s.zk.AwaitReady().Status.Ready)
	verifyWrites()
	written := s.znodes.List(t, "/written")
	s.openZnodes(kube.Get(t, s.Namespace, member.Name, &corev1.Pod{}).Status.PodIP + ":2181")
	assert.Equal(t, written, s.znodes.List(t, "/written"), "the new member has all the data")

	t.Log("the last copy is still good when its node returns")
	rig.Run(t, "../../hack/cluster", "power-on", node)
	sole.AwaitReady()
}

func (s *scene) sessions() (sessions []int64) {
	for _, entry := range s.znodes.List(s, cacheList) {
		sessions = append(sessions, s.znodes.Stat(s, cacheList+"/"+entry).EphemeralOwner)
	}
	return sessions
}
