package memcached

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/telemetry"
)

// publish puts a report into the status of cache, which the caller stores, and into the operator's metrics.
func (r *Reconciler) publish(cache *arcusv1.ArcusMemcached, report plan.Report, scaling plan.Scaling) status.Summary {
	key, summary := telemetryKey(client.ObjectKeyFromObject(cache)), report.Summary
	cache.Status = report.Status
	summary.Write(&cache.Status.ClusterStatus, cache.Generation)
	if decision := scaling.Decision; decision != nil {
		summary.Stored = func() {
			status.Record(r.Recorder, cache, corev1.EventTypeNormal, status.Because("Autoscaled", "%s", scaling.Status.LastDecision))
			telemetry.CountDecision(key, decision.From, decision.To, string(decision.Cause))
		}
	}

	metrics := report.Metrics
	metrics.Conditions = cache.Status.Conditions
	for _, figures := range r.memoryOf(cache).load.Sample.Nodes {
		metrics.UsedBytes += figures.Bytes
	}
	telemetry.Report(key, metrics)
	return summary
}

func telemetryKey(key client.ObjectKey) telemetry.Key {
	return telemetry.Key{Kind: arcusv1.MemcachedKind, ObjectKey: key}
}
