//go:build integration

package integration

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func protectsMembersWithoutAQuorum(s *scene) {
	ensemble := s.Ensemble("zk").Create(func(z *arcusv1.ArcusZookeeper) { z.Spec.Storage.Ephemeral = true })
	setReady := func(readiness ...corev1.ConditionStatus) {
		rig.Await(s, func(c *assert.CollectT) {
			pods := ensemble.Pods(c)
			require.Len(c, pods, len(readiness))
			for i := range pods {
				pods[i].Status.Phase, pods[i].Status.Conditions = corev1.PodRunning, []corev1.PodCondition{{Type: corev1.PodReady, Status: readiness[i]}}
				require.NoError(c, admin.Status().Update(s.Context(), &pods[i]))
			}
		})
	}
	awaitEviction := func(allowed bool) {
		s.Helper()
		rig.Await(s, func(c *assert.CollectT) {
			budget := kube.Get(c, s.Namespace, "zk-arcus-zk", &policyv1.PodDisruptionBudget{})
			require.Equal(c, budget.Generation, budget.Status.ObservedGeneration)
			eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
			err := admin.SubResource("eviction").Create(s.Context(), &ensemble.Pods(c)[0], eviction)
			assert.True(c, allowed && err == nil || !allowed && apierrors.IsTooManyRequests(err), err)
		})
	}
	const ready, unready = corev1.ConditionTrue, corev1.ConditionFalse

	setReady(unready, unready, unready)
	awaitEviction(true) // It has never formed.
	s.Kubectl("annotate", "secret", "zk-arcus-zk", "jam2in.com/stage=Formed")
	awaitEviction(false)
	setReady(unready, ready, ready)
	awaitEviction(true)
}
