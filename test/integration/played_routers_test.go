//go:build integration

package integration

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// advanceRouter takes one step with a router's pod. The node is never joined, so nothing takes it for a cache's.
func (k *kubelet) advanceRouter(ctx context.Context, pod *corev1.Pod, node *playedNode) {
	lacksSecret := func(v corev1.Volume) bool {
		return admin.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: v.Secret.SecretName}, &corev1.Secret{}) != nil
	}
	k.followCredentials(ctx, pod, node)
	switch applied := node.credentials.applied; {
	case pod.DeletionTimestamp != nil:
		_ = admin.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case pod.Spec.NodeName == "":
		_ = admin.SubResource("binding").Create(ctx, pod, &corev1.Binding{Target: corev1.ObjectReference{Name: "node"}})
	case pod.Status.PodIP != "" || !slices.ContainsFunc(pod.Spec.Volumes, lacksSecret):
		if node.router = (&agentapi.RouterStatus{Ready: true, Auth: node.status.Auth}); applied != nil {
			node.router.Auth.Required = applied.Required
		}
		if pod.Status.PodIP == "" {
			pod.Status = corev1.PodStatus{
				Phase: corev1.PodRunning, PodIP: node.ip, Conditions: readiness(corev1.ConditionTrue, corev1.ConditionTrue),
				ContainerStatuses: []corev1.ContainerStatus{{Name: "router", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
			}
			_ = admin.Status().Update(ctx, pod)
		}
	}
}
