package agent

import (
	"encoding/json"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// Handler answers probes, status requests and scrapes from the report. Nothing in it changes the server.
func Handler(report *Report) http.Handler {
	mux := http.NewServeMux()
	// The agent restarts a dead server itself, so the container is alive as long as the agent answers.
	mux.HandleFunc("GET "+agentapi.LivenessPath, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET "+agentapi.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if phase := report.Status().Phase; phase != agentapi.Joined {
			http.Error(w, string(phase), http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+agentapi.StatusPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(report.Status()) // It fails only when the caller has hung up.
	})
	mux.Handle("GET "+agentapi.MetricsPath, promhttp.HandlerFor(metrics(report), promhttp.HandlerOpts{DisableCompression: true}))
	return mux
}

func metrics(report *Report) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "arcus_agent_joined",
			Help: "1 while the server is a serving member of its cluster, else 0.",
		}, func() float64 {
			if report.Status().Phase == agentapi.Joined {
				return 1
			}
			return 0
		}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "arcus_agent_server_restarts_total",
			Help: "Times the agent has restarted the server inside its container.",
		}, func() float64 { return float64(report.Status().Restarts) }),
	)
	return registry
}
