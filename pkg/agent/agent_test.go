package agent

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func TestHandlerFollowsTheReport(t *testing.T) {
	report := NewReport(slog.New(slog.DiscardHandler))
	server := httptest.NewServer(Handler(report, func(*http.Request) prometheus.Collector {
		return prometheus.NewGauge(prometheus.GaugeOpts{Name: "of_the_server"})
	}))
	defer server.Close()
	ask := func(method, path string) (int, string) {
		recorder := httptest.NewRecorder()
		server.Config.Handler.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), method, path, http.NoBody))
		return recorder.Code, recorder.Body.String()
	}

	report.Obstruct(io.EOF)
	for phase, want := range map[agentapi.Phase]int{agentapi.Starting: 503, agentapi.FallenOut: 503, agentapi.Leaving: 503, agentapi.Joined: 200} {
		report.Enter(phase)
		ready, _ := ask(http.MethodGet, agentapi.ReadinessPath)
		alive, _ := ask(http.MethodGet, agentapi.LivenessPath)
		assert.Equal(t, []int{want, 200}, []int{ready, alive}, phase)
	}

	report.Enter(agentapi.Joined)
	_, metrics := ask(http.MethodGet, agentapi.MetricsPath)
	assert.Contains(t, metrics, "\narcus_agent_joined 1\n")
	assert.Contains(t, metrics, "\nof_the_server 0\n")
	code, _ := ask(http.MethodPost, agentapi.StatusPath)
	assert.Equal(t, http.StatusMethodNotAllowed, code)

	status, err := agentapi.FetchStatus(t.Context(), agentapi.Timeout, func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	})
	require.NoError(t, err)
	assert.Equal(t, &agentapi.Status{JoinedAt: report.Status().JoinedAt, Version: 1, Capabilities: agentapi.Capabilities(), Phase: agentapi.Joined}, status)
	assert.WithinDuration(t, time.Now(), status.JoinedAt, time.Hour)
}

func TestANameCountsOnlyOnceItLeadsToThePod(t *testing.T) {
	require.ErrorContains(t, CheckOwnName(t.Context(), "localhost", "127.0.0.2"), "does not resolve to its address")
	require.NoError(t, CheckOwnName(t.Context(), "localhost", "127.0.0.2,127.0.0.1"))
}
