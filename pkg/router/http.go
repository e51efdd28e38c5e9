package router

import (
	"encoding/json"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// Handler answers probes, requests for the status, and scrapes. Each needs the goroutine that serves clients, so a stuck one fails the probes.
func (r *Router) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+agentapi.LivenessPath, func(http.ResponseWriter, *http.Request) { r.Status() })
	mux.HandleFunc("GET "+agentapi.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !r.Status().Ready {
			http.Error(w, "starting or stopping", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+agentapi.StatusPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(r.Status()) // It fails only when the caller has hung up.
	})
	mux.Handle("GET "+agentapi.MetricsPath, promhttp.HandlerFor(r.metrics(), promhttp.HandlerOpts{DisableCompression: true}))
	return mux
}

func (r *Router) metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, value func() float64) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value))
	}
	registry.MustRegister(r.relay)
	gauge("arcus_router_zookeeper_connected", "1 while the router can read the ring, else 0.", func() float64 {
		return map[bool]float64{true: 1}[r.Status().RingFailure == ""]
	})
	if r.tls != nil {
		gauge("arcus_router_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", func() float64 {
			return float64(r.tls.NotAfter().Unix())
		})
	}
	return registry
}
