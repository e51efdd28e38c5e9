package memcached

import (
	"context"

	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
)

// autoscale observes the load and has it judged. That follows the writes, so that healing never waits for the figures.
func (r *Reconciler) autoscale(ctx context.Context, seen plan.Observation, mayAutoscale bool) plan.Scaling {
	load := &r.memoryOf(seen.Spec.Cache).load
	if plan.SampleIsDue(seen, *load, mayAutoscale) {
		if load.Sample, load.Incomplete = r.takeSample(ctx, seen.Fleet); mayAutoscale {
			load.History.Add(plan.Demand(seen, load.Sample), plan.Policy(seen.Spec.Cache))
		}
	}
	scaling := plan.Autoscale(seen, *load, mayAutoscale)
	if scaling.Hold != nil {
		load.History = autoscale.History{}
	}
	return scaling
}

func (r *Reconciler) takeSample(ctx context.Context, f *fleet.Fleet) (sample autoscale.Sample, incomplete bool) {
	answers, figures := f.AskFigures(ctx, r.Network), map[string]agentapi.Figures{}
	for uid, answer := range answers {
		if answer.Err == nil {
			figures[uid] = answer.Figures
		}
	}
	return autoscale.Sample{At: r.now(), Nodes: figures}, len(figures) < len(answers)
}
