package clusternet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

var errOutside = errors.New("no pod of the cluster has this address")

type destination struct {
	namespace, pod string
	port           int
}

// serviceName is one reading of a host name.
type serviceName struct{ hostname, service, namespace string }

// readings lists what cluster DNS could take a host for, in the order of a pod's search path.
func readings(host, namespace, clusterDomain string) []serviceName {
	name := strings.TrimSuffix(strings.TrimSuffix(host, "."), "."+clusterDomain)
	name, qualified := strings.CutSuffix(name, ".svc")
	labels := strings.Split(name, ".")
	var result []serviceName
	if !qualified && len(labels) == 1 {
		result = append(result, serviceName{"", labels[0], namespace})
	}
	if !qualified && len(labels) == 2 {
		result = append(result, serviceName{labels[0], labels[1], namespace})
	}
	if len(labels) == 2 {
		result = append(result, serviceName{"", labels[0], labels[1]})
	}
	if len(labels) == 3 {
		result = append(result, serviceName{labels[0], labels[1], labels[2]})
	}
	return result
}

// NamesService reports whether a pod in one namespace would reach one of another's Services, or a pod behind it, under a host name.
func NamesService(host, from, namespace string, services ...string) bool {
	_, clusterDomain, _ := strings.Cut(strings.TrimSuffix(host, "."), ".svc.")
	return slices.ContainsFunc(readings(host, from, clusterDomain), func(name serviceName) bool {
		return name.namespace == namespace && slices.Contains(services, name.service)
	})
}

// resolve does the work of cluster DNS and kube-proxy.
func (f *PortForward) resolve(ctx context.Context, namespace, address string) (destination, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return destination{}, err
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return destination{}, err
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return f.resolveIP(ctx, ip, port)
	}
	var unresolved error = &net.DNSError{Err: "no such Service", Name: host, IsNotFound: true}
	for _, name := range readings(host, namespace, f.clusterDomain) {
		service, err := f.clientset.CoreV1().Services(name.namespace).Get(ctx, name.service, metav1.GetOptions{})
		if err == nil {
			return f.pickEndpoint(ctx, service, name.hostname, port)
		}
		if apierrors.IsForbidden(err) {
			unresolved = err
		} else if !apierrors.IsNotFound(err) {
			return destination{}, err
		}
	}
	if strings.HasSuffix(host, ".svc") || strings.Contains(host, ".svc."+f.clusterDomain) {
		return destination{}, unresolved
	}
	return destination{}, errOutside
}

func (f *PortForward) resolveIP(ctx context.Context, ip netip.Addr, port int) (destination, error) {
	if ip.IsLoopback() {
		return destination{}, errOutside
	}
	// Whoever may not list across namespaces can still reach an address outside the cluster.
	pods, err := f.clientset.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Running,status.podIP=" + ip.String()})
	if err != nil && !apierrors.IsForbidden(err) {
		return destination{}, err
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; !pod.Spec.HostNetwork {
			return destination{pod.Namespace, pod.Name, port}, nil
		}
	}
	services, err := f.clientset.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil && !apierrors.IsForbidden(err) {
		return destination{}, err
	}
	for i := range services.Items {
		if service := &services.Items[i]; service.Spec.ClusterIP == ip.String() {
			return f.pickEndpoint(ctx, service, "", port)
		}
	}
	return destination{}, errOutside
}

func (f *PortForward) pickEndpoint(ctx context.Context, service *corev1.Service, hostname string, port int) (destination, error) {
	list, err := f.clientset.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name})
	if err != nil {
		return destination{}, err
	}
	var candidates []destination
	for i := range list.Items {
		target, ok := targetPort(service, list.Items[i].Ports, port)
		for _, endpoint := range list.Items[i].Endpoints {
			if ok && endpoint.TargetRef != nil && ptr.Deref(endpoint.Conditions.Ready, true) &&
				(hostname == "" || hostname == ptr.Deref(endpoint.Hostname, "")) {
				candidates = append(candidates, destination{service.Namespace, endpoint.TargetRef.Name, target})
			}
		}
	}
	if len(candidates) == 0 {
		return destination{}, fmt.Errorf("no ready pod is behind port %d of Service %s/%s", port, service.Namespace, service.Name)
	}
	return candidates[rand.IntN(len(candidates))], nil
}

func targetPort(service *corev1.Service, targets []discoveryv1.EndpointPort, port int) (target int, ok bool) {
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		return port, true
	}
	for _, exposed := range service.Spec.Ports {
		for _, target := range targets {
			if int(exposed.Port) == port && exposed.Name == ptr.Deref(target.Name, "") && target.Port != nil {
				return int(*target.Port), true
			}
		}
	}
	return 0, false
}
