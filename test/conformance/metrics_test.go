//go:build integration

package conformance

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/exporter"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func countsWhatItServes(s *scene) {
	running, _ := s.join("-m", "32", "-c", "50")
	conn, server := traffic.Connect(s, rig.Loopback(running.port)), &exporter.Cache{Address: rig.Loopback(running.port)}
	handler := agent.Handler(agent.NewReport(slog.New(slog.DiscardHandler)), server.Scrape)
	handler.HandleFunc(agentapi.FiguresPath, server.ServeFigures)
	get := func(path string) string {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, httptest.NewRequestWithContext(s.Context(), http.MethodGet, path, http.NoBody))
		return recorder.Body.String()
	}
	ask := func(requests ...string) {
		for _, request := range requests {
			_, err := conn.Ask(request)
			require.NoError(s, err)
		}
	}
	ask("set big:a 0 0 2000\r\n"+strings.Repeat("x", 2000), "get big:a", "get big:a", "get big:b", "lop get big:none 0..-1")

	metrics := get("/metrics?prefixes=1")
	rig.CheckMetrics(s, metrics)
	for _, line := range []string{
		`memcached_up 1`, `memcached_max_connections 50`, `memcached_limit_bytes 3.3554432e+07`, `memcached_items_evicted_total 0`,
		`memcached_commands_total{command="get",status="hit"} 2`, `memcached_commands_total{command="get",status="miss"} 1`,
		`arcus_commands_total{command="get",type="list"} 1`, `arcus_command_results_total{command="get",result="miss",type="list"} 1`,
	} {
		assert.Contains(s, metrics, "\n"+line+"\n")
	}
	assert.NotContains(s, get("/metrics"), "arcus_prefix_")
	var figures agentapi.Figures
	require.NoError(s, json.Unmarshal([]byte(get(agentapi.FiguresPath)), &figures))
	assert.Equal(s, []int64{2, 2, 32 << 20, 50}, []int64{figures.Hits, figures.Misses, figures.MaxBytes, figures.MaxConnections})
	assert.InDelta(s, 5, figures.Commands, 1, "a heartbeat may be under way")

	s.Log("with more prefixes than the server lists at once")
	for i := range 120 {
		ask(fmt.Sprintf("set p%d:a 0 0 1\r\nx", i), fmt.Sprintf("get p%d:a", i))
	}
	for limit, metrics := range map[int]string{1: metrics, 30: get("/metrics?prefixes=30")} {
		assert.Equal(s, limit, strings.Count(metrics, "\narcus_prefix_bytes{"))
		for _, line := range []string{`arcus_prefix_items{prefix="big"} 1`, `arcus_prefix_gets_total{prefix="big"} 4`, `arcus_prefix_hits_total{prefix="big"} 2`} {
			assert.Contains(s, metrics, "\n"+line+"\n")
		}
	}

	running.Kill()
	assert.Contains(s, get("/metrics"), "\nmemcached_up 0\n")
}
