package apply

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Clouds, webhooks and people also write to a Service. givenAnnotation lists the optional fields and the annotations that the
// operator has set, so that it takes back only those. No annotation's key can begin with a dot.
const (
	givenAnnotation = "jam2in.com/given"
	rangesField     = ".loadBalancerSourceRanges"
	classField      = ".loadBalancerClass"
	policyField     = ".externalTrafficPolicy"
)

// noteGiven marks a Service as built.
func noteGiven(service *corev1.Service) {
	delete(service.Annotations, givenAnnotation)
	given := slices.Collect(maps.Keys(service.Annotations))
	for field, isSet := range map[string]bool{
		rangesField: len(service.Spec.LoadBalancerSourceRanges) > 0,
		classField:  service.Spec.LoadBalancerClass != nil,
		policyField: service.Spec.ExternalTrafficPolicy != "",
	} {
		if isSet {
			given = append(given, field)
		}
	}
	if slices.Sort(given); len(given) > 0 {
		metav1.SetMetaDataAnnotation(&service.ObjectMeta, givenAnnotation, strings.Join(given, " "))
	}
}

// decided returns what the operator sets now, or has set before.
func decided(live, wanted *corev1.Service) []string {
	return strings.Fields(live.Annotations[givenAnnotation] + " " + wanted.Annotations[givenAnnotation])
}

// serviceCanBecome knows that the type may change, but not a cluster IP that is set, nor its absence in a headless Service, nor
// the class of a load balancer.
func serviceCanBecome(live, wanted *corev1.Service) bool {
	if live.Spec.Type == corev1.ServiceTypeLoadBalancer && wanted.Spec.Type == live.Spec.Type &&
		slices.Contains(decided(live, wanted), classField) && !ptr.Equal(live.Spec.LoadBalancerClass, wanted.Spec.LoadBalancerClass) {
		return false
	}
	return live.Spec.ClusterIP == "" || (live.Spec.ClusterIP == corev1.ClusterIPNone) == (wanted.Spec.ClusterIP == corev1.ClusterIPNone)
}

func overwriteService(live, wanted *corev1.Service) {
	live.Spec.Ports, live.Spec.Selector = withNodePorts(wanted, live), wanted.Spec.Selector
	live.Spec.PublishNotReadyAddresses = wanted.Spec.PublishNotReadyAddresses
	if live.Spec.Type != wanted.Spec.Type {
		// The API server drops the other fields that only the former type may have.
		live.Spec.Type, live.Spec.ExternalName, live.Spec.LoadBalancerSourceRanges = wanted.Spec.Type, "", nil
		delete(live.Annotations, corev1.AnnotationLoadBalancerSourceRangesKey)
		live.Spec.ClusterIP = cmp.Or(live.Spec.ClusterIP, wanted.Spec.ClusterIP)
	}
	for _, given := range append(decided(live, wanted), givenAnnotation) {
		switch value, isWanted := wanted.Annotations[given]; {
		case given == rangesField:
			live.Spec.LoadBalancerSourceRanges = wanted.Spec.LoadBalancerSourceRanges
		case given == classField:
			live.Spec.LoadBalancerClass = wanted.Spec.LoadBalancerClass
		case given == policyField:
			live.Spec.ExternalTrafficPolicy = wanted.Spec.ExternalTrafficPolicy
		case isWanted:
			metav1.SetMetaDataAnnotation(&live.ObjectMeta, given, value)
		default:
			delete(live.Annotations, given)
		}
	}
}

// withNodePorts returns the wanted ports, with the node ports that they have been allotted.
func withNodePorts(wanted, live *corev1.Service) []corev1.ServicePort {
	ports := slices.Clone(wanted.Spec.Ports)
	for i, port := range ports {
		j := slices.IndexFunc(live.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port })
		if j >= 0 && wanted.Spec.Type != corev1.ServiceTypeClusterIP {
			ports[i].NodePort = cmp.Or(port.NodePort, live.Spec.Ports[j].NodePort)
		}
	}
	return ports
}
