package agent

import (
	"encoding/json"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// Handler answers probes and status requests from the report, and scrapes from it and the server. Nothing in it changes
// the server.
func Handler(report *Report, scrapeServer func(*http.Request) prometheus.Collector) *http.ServeMux {
	mux := http.NewServeMux()
	// The agent restarts a dead server itself, so the container is alive as long as the agent answers.
	mux.HandleFunc("GET "+agentapi.LivenessPath, func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET "+agentapi.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if phase := report.Status().Phase; phase != agentapi.Joined {
			http.Error(w, string(phase), http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+agentapi.StatusPath, func(w http.ResponseWriter, _ *http.Request) {
		status := report.Status()
		status.Capabilities = agentapi.Capabilities() // The report would log them with every change.
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(status) // It fails only when the caller has hung up.
	})
	mux.HandleFunc("GET "+agentapi.MetricsPath, func(w http.ResponseWriter, request *http.Request) {
		registry := prometheus.NewRegistry()
		registry.MustRegister(append(report.collectors(), scrapeServer(request))...)
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, request)
	})
	return mux
}
