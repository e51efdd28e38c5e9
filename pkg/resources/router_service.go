package resources

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// Service leads clients to the routers. It needs a spec that has passed Check.
func (r Router) Service() *corev1.Service {
	spec := r.Spec.Service
	service := &corev1.Service{ObjectMeta: r.Meta(), Spec: corev1.ServiceSpec{
		Type:                  spec.Type,
		Selector:              r.Labels(),
		Ports:                 []corev1.ServicePort{servicePort(MemcachedContainer, arcus.Port)},
		ExternalTrafficPolicy: spec.ExternalTrafficPolicy,
	}}
	service.Annotations, service.Spec.Ports[0].NodePort = maps.Clone(spec.Annotations), spec.NodePort
	service.Spec.LoadBalancerSourceRanges, _ = r.sourceRanges()
	if spec.LoadBalancerClass != "" {
		service.Spec.LoadBalancerClass = &spec.LoadBalancerClass
	}
	return service
}

// sourceRanges returns the networks in the one form that Kubernetes and all clouds take.
func (r Router) sourceRanges() (networks []string, err error) {
	for typed := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(r.Spec.Service.LoadBalancerSourceRanges, " "), ",", " ")) {
		network, err := netip.ParsePrefix(typed)
		if address, notBare := netip.ParseAddr(typed); notBare == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("spec.router.service.loadBalancerSourceRanges: %q is no network: write it like 203.0.113.0/24, without leading zeros", typed)
		}
		if text := network.Masked().String(); !slices.Contains(networks, text) {
			networks = append(networks, text)
		}
	}
	return networks, nil
}

// NetworkPolicy lets in the clients of spec.networkPolicy, and those that the Service brings from outside.
func (r Router) NetworkPolicy() *networkingv1.NetworkPolicy {
	policy := r.networkPolicy(r.cache.Cache.Spec.NetworkPolicy, arcus.Port)
	clients := &policy.Spec.Ingress[0].From
	if r.PolicyAdmitsAll() {
		*clients = nil
	}
	for _, network := range r.visibleRanges() {
		*clients = append(*clients, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: network}})
	}
	return policy
}

// PolicyAdmitsAll reports whether there is a NetworkPolicy that cannot tell outside clients from anybody else. They come from the
// addresses of Kubernetes nodes or of a load balancer, which only the user can name.
func (r Router) PolicyAdmitsAll() bool {
	policy := r.cache.Cache.Spec.NetworkPolicy
	return policy.IsEnabled() && r.Spec.Service.IsExternal() && len(r.visibleRanges()) == 0 &&
		!slices.ContainsFunc(policy.From, func(peer networkingv1.NetworkPolicyPeer) bool { return peer.IPBlock != nil })
}

// visibleRanges returns the networks of outside clients, if their addresses reach the routers unchanged.
func (r Router) visibleRanges() (networks []string) {
	if r.Spec.Service.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		networks, _ = r.sourceRanges()
	}
	return networks
}
