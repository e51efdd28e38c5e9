package memcached

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
	"github.com/arcus-operator/arcus-operator/pkg/telemetry"
)

// usageInterval is how old the figures may get that only feed the operator's metrics.
const usageInterval = time.Minute

// watch is what is remembered of a cluster's figures between passes, of which only one runs at a time. Losing it delays
// the next decision, and no more.
type watch struct {
	sample autoscale.Sample
	// incomplete is true if a pod that was asked for the sample gave no answer.
	incomplete bool
	history    autoscale.History
}

func (r *Reconciler) watchOf(key client.ObjectKey) *watch {
	kept, _ := r.watches.LoadOrStore(key, &watch{})
	return kept.(*watch) //nolint:forcetypeassert // Nothing else is stored there.
}

// takeSample asks the serving nodes, unless that was done within the interval.
func (p *pass) takeSample(ctx context.Context, interval time.Duration) (isNew bool) {
	if p.now.Sub(p.watch.sample.At) < interval {
		return false
	}
	answers, figures := p.fleet.AskFigures(ctx, p.Network), map[string]agentapi.Figures{}
	for uid, answer := range answers {
		if answer.Err == nil {
			figures[uid] = answer.Figures
		}
	}
	p.watch.sample, p.watch.incomplete = autoscale.Sample{At: time.Now(), Nodes: figures}, len(figures) < len(answers)
	return true
}

func telemetryKey(key client.ObjectKey) telemetry.Key {
	return telemetry.Key{Kind: arcusv1.MemcachedKind, ObjectKey: key}
}

func (p *pass) report() {
	cluster := telemetry.Cluster{
		Conditions: p.cache.Status.Conditions, Paused: p.cache.Spec.Paused, Advised: p.advised,
		Wanted: p.wantedNodes(), Serving: p.cache.Status.ReadyReplicas, Outdated: p.behind(), Pods: p.fleet.Count(), GrantedBytes: p.fleet.GrantedMemory(),
	}
	for _, figures := range p.watch.sample.Nodes {
		cluster.UsedBytes += figures.Bytes
	}
	telemetry.Report(telemetryKey(p.key), cluster)
}
