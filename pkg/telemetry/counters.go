package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// The operator counts hand-overs, because the figures of a leaving pod would be gone before they are scraped.
var (
	handoversTotal = newCounter("arcus_migration_handovers_total", "Hand-overs that have ended, by result: done or failed.", "result")
	keysTotal      = newCounter("arcus_migration_keys_total", "Keys of ended hand-overs, by result: moved, skipped or invalidated.", "result")
	bytesTotal     = newCounter("arcus_migration_bytes_total", "Bytes of those keys, and of as much of their data as was read.", "result")
	decisionsTotal = newCounter("arcus_autoscaling_decisions_total", "Changes of size that autoscaling has decided on.", "cause")
)

func newCounter(name, help, label string) *prometheus.CounterVec {
	return register(prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"namespace", "name", "direction", label}))
}

// CountHandover counts one that has ended.
func CountHandover(cache Key, outcome *agentapi.Handover) {
	direction, result := "join", "done"
	if outcome.Direction == agentapi.Leave {
		direction = "leave"
	}
	if outcome.Failure != "" {
		result = "failed"
	}
	add := func(counter *prometheus.CounterVec, result string, amount int64) {
		// Anybody can write to ZooKeeper, and a counter panics when it is to fall.
		counter.WithLabelValues(cache.Namespace, cache.Name, direction, result).Add(float64(max(0, amount)))
	}
	add(handoversTotal, result, 1)
	for result, tally := range map[string]agentapi.Tally{"moved": outcome.Moved, "skipped": outcome.Skipped, "invalidated": outcome.Invalidated} {
		add(keysTotal, result, tally.Keys)
		add(bytesTotal, result, tally.Bytes)
	}
}

// CountDecision counts a change of size.
func CountDecision(cache Key, from, to int32, cause string) {
	direction := "up"
	if to < from {
		direction = "down"
	}
	decisionsTotal.WithLabelValues(cache.Namespace, cache.Name, direction, cause).Inc()
}

func forgetCounters(key Key) {
	if key.Kind != arcusv1.MemcachedKind {
		return
	}
	for _, counter := range []*prometheus.CounterVec{handoversTotal, keysTotal, bytesTotal, decisionsTotal} {
		counter.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "name": key.Name})
	}
}
