// Package clusternet reaches pods and Services from inside or outside the cluster.
package clusternet

import (
	"context"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Network opens TCP connections into the cluster.
type Network interface {
	// DialPod connects to a port of a pod.
	DialPod(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error)
	// Dial connects to host:port as a pod in the namespace would.
	Dial(ctx context.Context, namespace, address string) (net.Conn, error)
	// Leeway is what a timeout for one short exchange needs here on top of what it needs inside the cluster.
	Leeway() time.Duration
}

// DialerIn returns Dial for one namespace.
func DialerIn(network Network, namespace string) func(ctx context.Context, address string) (net.Conn, error) {
	return func(ctx context.Context, address string) (net.Conn, error) {
		return network.Dial(ctx, namespace, address)
	}
}

// DependsOnNamespace reports whether host:port may mean something else in another namespace, as "service"
// and "pod.service" do.
func DependsOnNamespace(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	_, notIP := netip.ParseAddr(host)
	return notIP != nil && host != "localhost" && strings.Count(host, ".") <= 1 && !strings.HasSuffix(host, ".")
}

// Direct is the Network of a process inside the cluster.
type Direct struct {
	ClusterDomain string
}

// DialPod implements Network.
func (Direct) DialPod(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error) {
	return dial(ctx, net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port)))
}

// Dial implements Network.
func (d Direct) Dial(ctx context.Context, namespace, address string) (net.Conn, error) {
	if !DependsOnNamespace(address) {
		return dial(ctx, address)
	}
	host, port, _ := net.SplitHostPort(address)
	local := host + "." + namespace + ".svc." + d.ClusterDomain + "."
	// A bare name must not fall back on our own search path, where it would find the operator's neighbours.
	if _, err := net.DefaultResolver.LookupHost(ctx, local); err == nil || !strings.Contains(host, ".") {
		address = net.JoinHostPort(local, port)
	}
	return dial(ctx, address)
}

// Leeway implements Network.
func (Direct) Leeway() time.Duration { return 0 }

func dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}
