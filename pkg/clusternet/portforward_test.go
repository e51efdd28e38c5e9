package clusternet

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

var somePod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "here", Name: "some-pod"}}

// forwardThrough plays an API server without WebSockets. It calls atStep before it answers the request and each stream, and
// echoes all data. The channel closes with the tunnel.
func forwardThrough(t *testing.T, atStep func(step string)) (network *PortForward, closed <-chan struct{}) {
	done := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			http.Error(w, "no WebSockets here", http.StatusBadRequest)
			return
		}
		defer close(done)
		atStep("request")
		tunnel := spdy.NewResponseUpgrader().UpgradeResponse(w, request, func(stream httpstream.Stream, replied <-chan struct{}) error {
			atStep(stream.Headers().Get(corev1.StreamType))
			go func() {
				<-replied
				_, _ = io.Copy(stream, stream)
			}()
			return nil
		})
		if assert.NotNil(t, tunnel) {
			<-tunnel.CloseChan()
			_ = tunnel.Close()
		}
	}))
	t.Cleanup(server.Close)
	network, err := NewPortForward(&rest.Config{Host: server.URL}, "")
	require.NoError(t, err)
	return network, done
}

func TestADialEndsWithItsContextAndLeavesNoTunnel(t *testing.T) {
	for _, stuck := range []string{"request", corev1.StreamTypeError, corev1.StreamTypeData} {
		t.Run(stuck, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			returned := make(chan struct{})
			network, closed := forwardThrough(t, func(step string) {
				if step == stuck {
					cancel()
					<-returned
				}
			})
			_, err := network.DialPod(ctx, somePod, 1)
			close(returned)
			require.ErrorIs(t, err, context.Canceled)
			require.ErrorContains(t, err, somePod.Name)
			<-closed
		})
	}
}

func TestADialHangsUpOnASilentAPIServerAtItsDeadline(t *testing.T) {
	asked, hungUp := make(chan string, 2), make(chan struct{}, 2)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		asked <- request.Header.Get("Upgrade")
		<-request.Context().Done()
		hungUp <- struct{}{}
	}))
	defer server.Close()
	network, err := NewPortForward(&rest.Config{Host: server.URL}, "")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()

	_, err = network.DialPod(ctx, somePod, 1)
	require.ErrorContains(t, err, somePod.Name)
	assert.Equal(t, "websocket", <-asked)
	<-hungUp
}

func TestAConnectionOutlastsTheContextOfItsDial(t *testing.T) {
	network, closed := forwardThrough(t, func(string) {})
	ctx, cancel := context.WithCancel(t.Context())
	conn, err := network.DialPod(ctx, somePod, 1)
	cancel()
	require.NoError(t, err)

	_, err = io.WriteString(conn, "hello")
	require.NoError(t, err)
	echo, err := io.ReadAll(io.LimitReader(conn, 5))
	require.NoError(t, err)
	assert.Equal(t, "hello", string(echo))
	require.NoError(t, conn.Close())
	<-closed
}
