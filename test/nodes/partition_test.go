//go:build e2e

package nodes

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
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
	rig.Await(t, func(c *assert.CollectT) { assert.True(c, s.isReplaced(c, pod)) })
	s.AwaitEvent(arcusv1.ReasonPodLost, node)
	s.awaitWholeRing()
	reconnect()
	rig.Await(t, func(c *assert.CollectT) { assert.NoError(c, knock(s, pod), "it has outlived its pod") })
	rig.Await(t, func(c *assert.CollectT) {
		assert.NotContains(t, s.ring(c), addressOf(pod))
		assert.Error(c, knock(s, pod))
	})
	audit()
	verifyWrites()
}

func knock(s *scene, pod *corev1.Pod) error {
	socket, err := (&net.Dialer{Timeout: time.Second}).DialContext(s.Context(), "tcp", addressOf(pod))
	if err == nil {
		err = socket.Close()
	}
	return err
}
