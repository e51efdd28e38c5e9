package resources

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// statefulSet leaves the order of starts and restarts to the operator.
func (w Workload) statefulSet(replicas int32, template corev1.PodTemplateSpec) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: w.Meta(),
		Spec: appsv1.StatefulSetSpec{
			Replicas:            &replicas,
			Selector:            w.selector(),
			ServiceName:         w.Name,
			PodManagementPolicy: appsv1.ParallelPodManagement,
			UpdateStrategy:      appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
			Template:            template,
		},
	}
}

func (w Workload) headlessService(ports ...corev1.ServicePort) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: w.Meta(),
		Spec: corev1.ServiceSpec{
			Type:                     corev1.ServiceTypeClusterIP,
			ClusterIP:                corev1.ClusterIPNone,
			PublishNotReadyAddresses: true,
			Selector:                 w.Labels(),
			Ports:                    append(ports, servicePort(agentPortName, agentapi.Port)),
		},
	}
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}

// DisruptionBudget lets a drain take one serving pod at a time, and any pod that does not serve.
func (w Workload) DisruptionBudget() *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: w.Meta(),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   w.selector(),
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

// networkPolicy opens clientPort to the wanted clients, peerPorts to the workload's own pods, and the
// agent's read-only port to all, since the operator and Prometheus may run anywhere.
func (w Workload) networkPolicy(wanted *arcusv1.NetworkPolicy, clientPort int32, peerPorts ...int32) *networkingv1.NetworkPolicy {
	clients := []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{}}}
	if wanted != nil && len(wanted.From) > 0 {
		clients = slices.Clone(wanted.From)
	}
	rules := []networkingv1.NetworkPolicyIngressRule{{Ports: policyPorts(clientPort), From: clients}}
	if len(peerPorts) > 0 { // A rule without ports would open them all.
		rules = append(rules, networkingv1.NetworkPolicyIngressRule{
			Ports: policyPorts(peerPorts...), From: []networkingv1.NetworkPolicyPeer{{PodSelector: w.selector()}},
		})
	}
	return &networkingv1.NetworkPolicy{
		ObjectMeta: w.Meta(),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *w.selector(),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     append(rules, networkingv1.NetworkPolicyIngressRule{Ports: policyPorts(agentapi.Port)}),
		},
	}
}

func policyPorts(ports ...int32) []networkingv1.NetworkPolicyPort {
	result := make([]networkingv1.NetworkPolicyPort, len(ports))
	for i, port := range ports {
		result[i] = networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))}
	}
	return result
}
