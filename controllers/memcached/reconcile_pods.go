package memcached

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
)

// abandonLostPods frees the names of pods whose Kubernetes node no longer answers. That is safe for a
// cache: it has no volume, and evictDeadNodes shuts out a server that turns out to be alive.
func (p *pass) abandonLostPods(ctx context.Context) error {
	for _, pod := range p.fleet.Pods {
		// An agent that is busy handing its keys on may have missed one question.
		if pod.Lost(p.now) && pod.Running() {
			pod.AskAgent(ctx, p.Network)
		}
		if !pod.Lost(p.now) {
			continue
		}
		if err := pod.Abandon(ctx, p.Client); err != nil {
			return err
		}
		p.event(corev1.EventTypeWarning, arcusv1.ReasonPodLost,
			"Removed pod %s by force: Kubernetes node %s does not confirm that it has stopped", pod.Name, pod.Object.Spec.NodeName)
	}
	return nil
}

// applyStatefulSet repairs the StatefulSet and moves its size one step.
func (p *pass) applyStatefulSet(ctx context.Context) error {
	size := p.fleet.Size()
	next := rollout.NextSize(p.members(), size, p.wantedSize())
	// The pods that call for an extra node may be long gone.
	if next > max(size, p.replicas) {
		if err := p.fleet.Confirm(ctx, p.Fresh, p.cache); err != nil {
			return err
		}
	}
	err := p.fleet.Apply(ctx, p.applier, p.build.StatefulSet(next))
	if err == nil && next != size {
		p.event(corev1.EventTypeNormal, arcusv1.ReasonScaling, "Scaling from %d to %d nodes", size, next)
	}
	return err
}

// restartNext restarts at most one pod, and none while the cluster shrinks: it might be about to go anyway.
func (p *pass) restartNext(ctx context.Context) error {
	member, ok := rollout.NextRestart(p.members(), min(p.fleet.Size(), p.wantedSize()))
	if !ok {
		return nil
	}
	return p.fleet.Restart(ctx, p.applier, p.Recorder, p.fleet.Pod(member.Ordinal), p.template)
}
