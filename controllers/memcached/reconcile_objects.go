package memcached

import (
	"context"
)

// applySurroundings repairs the objects that do not depend on ZooKeeper.
func (p *pass) applySurroundings(ctx context.Context) error {
	p.monitoring = p.monitors.Apply(ctx, p.applier, p.cache.Spec.Monitoring.Common().IsEnabled(), p.build)
	if err := p.applier.Apply(ctx, p.build.Service()); err != nil {
		return err
	}
	// Each group has a budget of its own, and a pod under two cannot be evicted at all.
	if err := p.applier.ApplyIf(ctx, !p.fleet.Grouped, p.build.DisruptionBudget()); err != nil {
		return err
	}
	return p.applier.ApplyIf(ctx, p.cache.Spec.NetworkPolicy.IsEnabled(), p.build.NetworkPolicy())
}

// applyBinding follows register, so that applications are never sent to an ensemble without the service.
func (p *pass) applyBinding(ctx context.Context) error {
	binding := p.build.Binding()
	if err := p.applier.Apply(ctx, binding); err != nil {
		return err
	}
	p.bindingName = binding.Name
	return nil
}

func (p *pass) markUpdated(ctx context.Context) error {
	return p.fleet.MarkUpdated(ctx, p.Client, p.template, p.outdated)
}
