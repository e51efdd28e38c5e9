package memcached

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// The operator counts these, because the figures of a leaving pod would be gone before they are scraped.
var (
	handoversTotal = newCounter("arcus_migration_handovers_total", "Hand-overs that have ended, by result: done or failed.")
	keysTotal      = newCounter("arcus_migration_keys_total", "Keys of ended hand-overs, by result: moved, skipped or invalidated.")
	bytesTotal     = newCounter("arcus_migration_bytes_total", "Bytes of those keys, and of as much of their data as was read.")
)

func newCounter(name, help string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help},
		[]string{"namespace", "name", "direction", "result"})
}

func countOutcome(cache client.Object, outcome *agentapi.Handover, result string) {
	direction := "join"
	if outcome.Direction == agentapi.Leave {
		direction = "leave"
	}
	add := func(counter *prometheus.CounterVec, result string, amount int64) {
		// Anybody can write to ZooKeeper, and a counter panics when it is to fall.
		counter.WithLabelValues(cache.GetNamespace(), cache.GetName(), direction, result).Add(float64(max(0, amount)))
	}
	add(handoversTotal, strings.ToLower(result), 1)
	for result, tally := range map[string]agentapi.Tally{"moved": outcome.Moved, "skipped": outcome.Skipped, "invalidated": outcome.Invalidated} {
		add(keysTotal, result, tally.Keys)
		add(bytesTotal, result, tally.Bytes)
	}
}

func forgetMetrics(cache client.ObjectKey) {
	for _, counter := range []*prometheus.CounterVec{handoversTotal, keysTotal, bytesTotal} {
		counter.DeletePartialMatch(prometheus.Labels{"namespace": cache.Namespace, "name": cache.Name})
	}
}
