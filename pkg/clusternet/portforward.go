package clusternet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// PortForward is the Network of a process outside the cluster: it goes through the API server.
type PortForward struct {
	config        *rest.Config
	clientset     kubernetes.Interface
	clusterDomain string
}

// NewPortForward returns a Network that uses the rights of config.
func NewPortForward(config *rest.Config, clusterDomain string) (*PortForward, error) {
	clientset, err := kubernetes.NewForConfig(config)
	return &PortForward{config, clientset, clusterDomain}, err
}

// DialPod implements Network.
func (f *PortForward) DialPod(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error) {
	return f.forward(ctx, destination{pod.Namespace, pod.Name, port})
}

// Dial implements Network. An address that the cluster does not know is dialled directly.
func (f *PortForward) Dial(ctx context.Context, namespace, address string) (net.Conn, error) {
	to, err := f.resolve(ctx, namespace, address)
	if errors.Is(err, errOutside) {
		return dial(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	return f.forward(ctx, to)
}

// Leeway implements Network. A tunnel takes several round trips to open, which are seconds over a slow link or to a busy API server.
func (*PortForward) Leeway() time.Duration { return 10 * time.Second }

// forward returns when ctx ends, as client-go does not: that waits for the API server without limit, and 30 s for a stream.
func (f *PortForward) forward(ctx context.Context, to destination) (net.Conn, error) {
	type result struct {
		conn net.Conn
		err  error
	}
	opened := make(chan result)
	go func() {
		conn, err := f.openTunnel(ctx, to)
		select {
		case opened <- result{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	var r result
	select {
	case r = <-opened:
	case <-ctx.Done():
		r.err = ctx.Err()
	}
	if r.err != nil {
		return nil, fmt.Errorf("forwarding to pod %s: %w", to.pod, r.err)
	}
	return r.conn, nil
}

// tunnelDialer tries a WebSocket, which passes proxies that SPDY does not. It falls back on SPDY where that is refused:
// before Kubernetes 1.31, or to a user who may create pods/portforward but not get it.
func (f *PortForward) tunnelDialer(ctx context.Context, to destination) (httpstream.Dialer, error) {
	config := rest.CopyConfig(f.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return withContext{ctx, next} })
	url := f.clientset.CoreV1().RESTClient().Post().Namespace(to.namespace).Resource("pods").Name(to.pod).SubResource("portforward").URL()
	overWebSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(config)
	if err != nil {
		return nil, err
	}
	overSPDY := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	return portforward.NewFallbackDialerForStreaming(overWebSocket, overSPDY, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// withContext gives requests the context that client-go's dialers do not take.
type withContext struct {
	ctx  context.Context
	next http.RoundTripper
}

func (w withContext) RoundTrip(request *http.Request) (*http.Response, error) {
	return w.next.RoundTrip(request.WithContext(w.ctx))
}

func (f *PortForward) openTunnel(ctx context.Context, to destination) (net.Conn, error) {
	dialer, err := f.tunnelDialer(ctx, to)
	if err != nil {
		return nil, err
	}
	tunnel, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = tunnel.Close() })()
	data, err := openStreams(tunnel, to.port)
	if err != nil {
		return nil, errors.Join(err, tunnel.Close())
	}

	// Streams have no deadlines; a pipe in front of them does.
	near, far := net.Pipe()
	relay := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from) // However it ends, the caller sees a closed connection.
		_ = far.Close()
		_ = tunnel.Close()
	}
	go relay(data, far)
	go relay(far, data)
	return near, nil
}

// openStreams opens the pair that the kubelet expects and returns the one that carries data.
func openStreams(tunnel httpstream.Connection, port int) (httpstream.Stream, error) {
	open := func(streamType string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, streamType)
		headers.Set(corev1.PortHeader, strconv.Itoa(port))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	failures, err := open(corev1.StreamTypeError)
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, failures) }() // Unread, it would block the data behind it.
	return open(corev1.StreamTypeData)
}
