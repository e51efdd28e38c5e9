package memcached

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// lacksGrace reports whether a pod would be killed before a hand-over's time is up. It was then made under other settings
// of migration, or deleted with a shorter grace period.
func (p *pass) lacksGrace(pod *fleet.Pod) bool {
	migration := p.cache.Spec.Migration
	return migration.IsEnabled() && pod.Exists() &&
		pod.GraceSeconds() < int64(migration.WithDefaults().TimeLimitSeconds)+agentapi.SecondsAfterSwitch
}

// publishShortGracePeriods lets those agents give up in time. The kubelet tells a terminating pod nothing.
func (p *pass) publishShortGracePeriods(ctx context.Context) error {
	periods := map[string]int64{}
	for _, pod := range p.fleet.Pods {
		if address := pod.CacheAddress(); address != "" && p.lacksGrace(pod) {
			periods[address] = pod.GraceSeconds()
		}
	}
	return p.claim.SetGracePeriods(ctx, *p.handovers, periods)
}

// stopHurriedLeaver deletes the pod that a scale-in is about to take, if the StatefulSet would give it too little time.
func (p *pass) stopHurriedLeaver(ctx context.Context) error {
	size := p.fleet.Size()
	last := p.fleet.Pod(size - 1)
	if p.replicas == 0 || last == nil || !p.lacksGrace(last) || !p.serves(last) || rollout.NextSize(p.members(), size, p.wantedSize()) >= size {
		return nil
	}
	if err := p.fleet.Stop(ctx, p.applier, last, p.template); err != nil {
		return err
	}
	// The next step shrinks the set only if the pods are as this pass knows them.
	return client.IgnoreNotFound(p.Fresh.Get(ctx, client.ObjectKeyFromObject(last.Object), last.Object))
}

// graceRemark says which pod a drain would cut short, or is nil.
func (p *pass) graceRemark() *status.Cause {
	for _, pod := range p.fleet.Pods {
		if p.lacksGrace(pod) && !pod.Terminating() {
			return status.Because(arcusv1.ReasonShortGracePeriod,
				"a drain leaves pod %s only %s to copy its keys, because its grace period is %d s: "+
					"\"kubectl arcus restart\" keeps the keys, and makes pods with the period that spec.migration needs",
				pod.Name, agentapi.TimeToSwitch(pod.GraceSeconds()), pod.GraceSeconds())
		}
	}
	return nil
}
