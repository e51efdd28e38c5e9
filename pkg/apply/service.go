package apply

import corev1 "k8s.io/api/core/v1"

// serviceCanBecome knows that the type may change, but not a cluster IP that is set, nor its absence in a headless Service.
func serviceCanBecome(live, wanted *corev1.Service) bool {
	return live.Spec.ClusterIP == "" || (live.Spec.ClusterIP == corev1.ClusterIPNone) == (wanted.Spec.ClusterIP == corev1.ClusterIPNone)
}

func overwriteService(live, wanted *corev1.Service) {
	live.Spec.Ports, live.Spec.Selector = wanted.Spec.Ports, wanted.Spec.Selector
	live.Spec.PublishNotReadyAddresses = wanted.Spec.PublishNotReadyAddresses
	if live.Spec.Type == wanted.Spec.Type {
		return
	}
	// The API server drops the other fields that only the former type may have.
	live.Spec.Type, live.Spec.ExternalName, live.Spec.LoadBalancerSourceRanges = wanted.Spec.Type, "", nil
	delete(live.Annotations, corev1.AnnotationLoadBalancerSourceRangesKey)
	if live.Spec.ClusterIP == "" {
		live.Spec.ClusterIP = wanted.Spec.ClusterIP
	}
}
