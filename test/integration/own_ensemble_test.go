//go:build integration

package integration

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func adjustsItsOwnEnsemble(s *scene) {
	s.Kubectl("apply", "--filename", "../../examples/dedicated-nodes.yaml")
	rig.Await(s, func(c *assert.CollectT) {
		member := kube.Get(c, s.Namespace, "test-arcus-zk-0", &corev1.Pod{}).Spec
		assert.Equal(c, map[string]string{"pool": "cache"}, member.NodeSelector)
		assert.Contains(c, member.Tolerations, corev1.Toleration{Key: "dedicated", Value: "cache", Effect: corev1.TaintEffectNoSchedule})
		assert.Equal(c, "768Mi", member.Containers[0].Resources.Limits.Memory().String())
		assert.Equal(c, "2Gi", kube.Get(c, s.Namespace, "data-test-arcus-zk-0", &corev1.PersistentVolumeClaim{}).Spec.Resources.Requests.Storage().String())
	})

	patch := func(spec string) string {
		output, _ := s.TryKubectl("", "patch", "amc/test", "--type=merge", "--patch", `{"spec":`+spec+`}`)
		return output
	}
	require.Contains(s, patch(`{"pod": {"nodeSelector": {"pool": "new"}}, "zookeeper": {"pod": {"tolerations": []}, "resources": null}}`), "patched")
	rig.Await(s, func(c *assert.CollectT) {
		spec := s.Ensemble("test").Get(c).Spec
		assert.Equal(c, arcusv1.PodSettings{NodeSelector: map[string]string{"pool": "new"}}, spec.Pod)
		assert.Zero(c, spec.Resources)
	})

	require.Contains(s, patch(`{"zookeeper": {"storage": {"size": "1Gi"}}}`), "patched")
	// No volume was ever granted here, so the claims that ask for more give way.
	rig.Await(s, func(c *assert.CollectT) {
		assert.NotNil(c, kube.Get(c, s.Namespace, "data-test-arcus-zk-0", &corev1.PersistentVolumeClaim{}).DeletionTimestamp)
	})
	require.Contains(s, patch(`{"zookeeper": null}`), "patched")
	s.Cache("test").AwaitFault(arcusv1.ReasonZooKeeperUnreachable, "which spec.zookeeper adjusts")

	assert.Contains(s, patch(`{"zookeeper": {"storage": {"storageClassName": "fast"}}}`), "spec.zookeeper.storage.storageClassName")
	assert.Contains(s, patch(`{"zookeeper": {"storage": {"ephemeral": true}}}`), "spec.zookeeper.storage.ephemeral")
}
