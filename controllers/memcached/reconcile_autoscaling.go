package memcached

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/telemetry"
)

func autoscales(cache *arcusv1.ArcusMemcached) bool {
	return cache.Spec.Autoscaling != nil && *cache.Spec.Replicas > 0
}

// chosenSize returns the size that the status holds. A decision takes effect only once it is stored there, so an operator
// that dies never goes back on one.
func chosenSize(cache *arcusv1.ArcusMemcached) int32 {
	if !autoscales(cache) || cache.Status.Autoscaling == nil {
		return *cache.Spec.Replicas
	}
	return cache.Status.Autoscaling.Replicas
}

// wantedReplicas is the chosen size, within bounds that may be newer than it.
func wantedReplicas(cache *arcusv1.ArcusMemcached) int32 {
	if spec := cache.Spec.Autoscaling; autoscales(cache) {
		return min(max(chosenSize(cache), spec.WithDefaults().MinReplicas), spec.MaxReplicas)
	}
	return chosenSize(cache)
}

func (p *pass) policy() autoscale.Policy {
	spec := p.cache.Spec.Autoscaling.WithDefaults()
	share := func(percent int32) float64 { return float64(percent) / 100 }
	seconds := func(count int32) time.Duration { return time.Duration(count) * time.Second }
	cores := float64(p.cache.Spec.Configuration.Threads)
	if limit := p.cache.Spec.Resources.Limits.Cpu(); !limit.IsZero() {
		cores = min(cores, limit.AsApproximateFloat64())
	}
	return autoscale.Policy{
		Min: spec.MinReplicas, Max: spec.MaxReplicas, Retention: seconds(spec.RetentionSeconds), CoresPerNode: cores,
		Memory: share(spec.TargetMemoryPercent), CPU: share(spec.TargetCPUPercent), Connections: share(spec.TargetConnectionsPercent),
		Tolerance: share(spec.TolerancePercent), Up: seconds(spec.ScaleUpStabilizationSeconds), Down: seconds(spec.ScaleDownStabilizationSeconds),
	}
}

// autoscale fills in the status. It decides nothing while anything else goes on, and starts its windows anew afterwards.
func (p *pass) autoscale(ctx context.Context, summary *status.Summary) {
	feature := &status.Feature{Type: arcusv1.ConditionAutoscalingActive, Wanted: p.cache.Spec.Autoscaling != nil}
	summary.Features = append(summary.Features, feature)
	if !autoscales(p.cache) {
		feature.Obstacle = status.Because(arcusv1.ReasonScaledToZero, "spec.replicas is 0: raise it to start again")
		p.cache.Status.Autoscaling, p.watch.history = nil, autoscale.History{}
		p.takeSample(ctx, usageInterval)
		return
	}

	policy, advice := p.policy(), autoscale.Advice{Nodes: p.replicas}
	if feature.Obstacle = p.readLoad(ctx, summary, policy); feature.Obstacle == nil {
		advice = p.watch.history.Decide(policy, p.replicas)
	} else {
		p.watch.history = autoscale.History{}
	}
	if p.advised = new(advice.Nodes); advice.Nodes > policy.Max {
		feature.Remark = status.Because(arcusv1.ReasonAtMaximum, "%s ask for more than %d nodes: raise spec.autoscaling.maxReplicas", advice.Cause, policy.Max)
	}
	if advice.Nodes = policy.Bound(advice.Nodes); advice.Nodes == p.replicas {
		advice.Cause, advice.Why = autoscale.Bounds, fmt.Sprintf("spec.autoscaling allows from %d to %d", policy.Min, policy.Max)
	}
	p.decide(summary, advice)
	summary.LookAgainIn(policy.Interval())
}

// readLoad adds to the history, or returns why the load cannot be judged now.
func (p *pass) readLoad(ctx context.Context, summary *status.Summary, policy autoscale.Policy) (hold *status.Cause) {
	if summary.Fault != nil || summary.Progress != nil || summary.Paused {
		p.takeSample(ctx, usageInterval)
		return status.Because(arcusv1.ReasonHolding, "the size is held until the cache is Ready and not paused, and no keys are moving")
	}
	isNew := p.takeSample(ctx, policy.Interval())
	silent := slices.IndexFunc(p.fleet.Pods, func(pod *fleet.Pod) bool {
		_, answered := p.watch.sample.Nodes[string(pod.Object.UID)]
		return !answered
	})
	switch {
	case silent >= 0 && !isNew && !p.watch.incomplete:
		p.watch.sample.At = time.Time{} // The pod is newer than the sample.
		return p.readLoad(ctx, summary, policy)
	case silent >= 0:
		return status.Because(arcusv1.ReasonFiguresMissing,
			"the size is held because pod %s gives no figures: let the operator reach its agent", p.fleet.Pods[silent].Name)
	case isNew:
		p.watch.history.Add(p.watch.sample, policy)
	}
	return nil
}

func (p *pass) decide(summary *status.Summary, advice autoscale.Advice) {
	from, s := chosenSize(p.cache), &p.cache.Status
	if s.Autoscaling == nil {
		s.Autoscaling = &arcusv1.AutoscalingStatus{Replicas: from}
	}
	if advice.Nodes == from {
		return
	}
	decision := fmt.Sprintf("From %d to %d nodes: %s", from, advice.Nodes, advice.Why)
	s.Autoscaling = &arcusv1.AutoscalingStatus{Replicas: advice.Nodes, LastDecision: decision, LastScaleTime: new(metav1.NewTime(p.now))}
	if advice.Nodes != p.replicas {
		p.replicas, summary.Progress = advice.Nodes, status.Because(arcusv1.ReasonScaling, "scaling to %d nodes", advice.Nodes)
	}
	summary.Stored = func() {
		p.event(corev1.EventTypeNormal, "Autoscaled", "%s", decision)
		telemetry.CountDecision(telemetryKey(p.key), from, advice.Nodes, string(advice.Cause))
	}
}
