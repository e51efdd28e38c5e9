//go:build integration

package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestAnEnsembleStaysFormedForAsLongAsItExists(t *testing.T) {
	t.Parallel()
	const name, annotation = "zk-arcus-zk", "jam2in.com/stage"
	s := newScene(t, rig.StartZooKeeper(t))
	ensemble := s.Ensemble("zk")
	create := func() { ensemble.Create(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = new(int32(1)) }) }
	awaitStage := func(stage string, policy policyv1.UnhealthyPodEvictionPolicyType) {
		t.Helper()
		rig.Await(t, func(c *assert.CollectT) {
			status := ensemble.Get(c).Status
			assert.True(c, status.ObservedGeneration > 0 && s.Has(c, name, &corev1.Secret{}))
			assert.Equal(c, stage, status.Stage)
			assert.Equal(c, stage, kube.Get(c, s.Namespace, name, &corev1.Service{}).Annotations[annotation])
			assert.Equal(c, &policy, kube.Get(c, s.Namespace, name, &policyv1.PodDisruptionBudget{}).Spec.UnhealthyPodEvictionPolicy)
		})
	}
	awaitNew, awaitFormed := func() { awaitStage("", policyv1.AlwaysAllow) }, func() { awaitStage("Formed", policyv1.IfHealthyBudget) }
	create()
	awaitNew()

	t.Log("with the mark of release 0.1.0")
	s.Kubectl("annotate", "secret", name, annotation+"=Formed")
	awaitFormed()

	for _, lost := range []string{"secret", "service", "secret,service,statefulset"} {
		t.Log("without its", lost)
		s.Kubectl("delete", "poddisruptionbudget,"+lost, name)
		awaitFormed()
	}

	t.Log("restored without its status and its Secret")
	backup := s.Export("services,zookeepers")
	ensemble.Delete()
	ensemble.AwaitGone()
	s.AwaitGone(name, &corev1.Service{})
	s.Restore(backup)
	awaitFormed()

	t.Log("made again beside the Service of its namesake")
	// Owners are told apart by their age in seconds.
	born := kube.Get(t, s.Namespace, name, &corev1.Service{}).CreationTimestamp
	rig.Await(t, func(c *assert.CollectT) { assert.Greater(c, time.Since(born.Time), time.Second) })
	kube.Edit(s.Namespace, name, func(service *corev1.Service) { service.Finalizers = []string{"arcus.test/held"} })
	ensemble.Delete()
	ensemble.AwaitGone()
	create()
	rig.Await(t, func(c *assert.CollectT) { assert.Contains(c, ensemble.Get(c).Status.Message, "belongs to an earlier") })
	kube.Edit(s.Namespace, name, func(service *corev1.Service) { service.Finalizers = nil })
	awaitNew()
}
