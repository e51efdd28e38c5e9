package kube

import (
	"context"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
)

const probePort = 8081

// ProbeThroughTunnel opens a port-forward to a pod of the operator and, if that works, checks its health through it.
// It returns how each request for a tunnel ended: GET asks for a WebSocket, and POST for SPDY.
func ProbeThroughTunnel(t testing.TB, config *rest.Config, operator *corev1.Pod) (upgrades []string, err error) {
	t.Helper()
	network, err := clusternet.NewPortForward(Intercept(config, func(next http.RoundTripper, request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		outcome := " refused"
		if err == nil && response.StatusCode == http.StatusSwitchingProtocols {
			outcome = " upgraded"
		}
		upgrades = append(upgrades, request.Method+outcome)
		return response, err
	}), "")
	require.NoError(t, err)
	conn, err := network.DialPod(t.Context(), operator, probePort)
	if err != nil {
		return upgrades, err
	}
	defer conn.Close()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://operator/healthz", http.NoBody)
	require.NoError(t, err)
	response, err := (&http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	return upgrades, nil
}
