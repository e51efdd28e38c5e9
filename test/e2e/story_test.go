//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// TestStory is the one end-to-end test that every change waits for, so it stays short and causes no fault.
func TestStory(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.zk = s.Ensemble("test")
	s.cache.Create(migrating(20, endlessSession))
	binding := kube.Get(t, s.Namespace, s.cache.AwaitReady().Status.Binding.Name, &corev1.Secret{})
	assert.Equal(t, "3/3", s.zk.AwaitReady().Status.Ready)

	t.Log("it serves at the address in its binding")
	ensemble, err := zookeeper.ParseAddress(string(binding.Data["ARCUS_ADDRESS"]))
	require.NoError(t, err)
	s.openZnodes(ensemble.Servers[0])
	checker := s.application().Check(500)

	for _, nodes := range []int{4, 2} {
		t.Log("it scales to", nodes, "under writes, with its keys")
		s.scaleTo(nodes)
		s.awaitExactZnodes(nodes)
		wrong, kept := checker.Audit()
		assert.Empty(t, wrong)
		assert.GreaterOrEqual(t, kept, 0.99)
	}

	t.Log("it goes, and takes its ensemble along")
	s.cache.Delete()
	s.cache.AwaitGone()
	s.zk.AwaitGone()
	rig.Await(t, func(c *assert.CollectT) {
		assert.Empty(c, s.Kubectl("get", "statefulsets,pods,services,secrets,poddisruptionbudgets,persistentvolumeclaims", "-o", "name"))
	})
}
