package memcached

import (
	"cmp"
	"fmt"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// summarize fills in the status from what the pass saw, however far it got.
func (p *pass) summarize(stoppedBy *status.Cause) status.Summary {
	wanted := *p.cache.Spec.Replicas
	summary := status.Summarize(stoppedBy, p.progress())
	summary.Paused = p.cache.Spec.Paused && p.cache.DeletionTimestamp == nil
	summary.Upgrade = p.fleet.Upgrade()
	var serving int32
	for _, pod := range p.fleet.Pods {
		if p.serves(pod) {
			serving++
		}
		summary.Fault = cmp.Or(summary.Fault, p.fault(pod))
	}
	switch {
	case serving == 0 && wanted == 0:
		summary.Unavailable = status.Because(arcusv1.ReasonScaledToZero, "spec.replicas is 0")
	case serving == 0:
		summary.Unavailable = status.Because(arcusv1.ReasonNotServing, "no node is in the ring")
	}

	s := &p.cache.Status
	s.Ready = fmt.Sprintf("%d/%d", serving, wanted)
	s.Replicas, s.ReadyReplicas, s.Selector = p.fleet.Count(), serving, p.build.Selector()
	s.Container, s.Image = resources.MemcachedContainer, p.build.Image()
	s.AgentImage = p.build.Images.Agent
	if p.bindingName != "" {
		s.Binding = &arcusv1.Binding{Name: p.bindingName}
	}
	summary.Write(&s.ClusterStatus, p.cache.Generation)
	p.writeMigrationStatus()
	return summary
}

// progress returns the work that remains, or nil.
func (p *pass) progress() *status.Cause {
	work, current := p.workOnPods(), p.currentHandover()
	switch {
	case current == nil:
		return work
	case work == nil:
		return status.Because(arcusv1.ReasonMigrating, "%s", describe(current))
	}
	return status.Because(work.Reason, "%s; %s", work.Message, describe(current))
}

func (p *pass) workOnPods() *status.Cause {
	if p.cache.DeletionTimestamp != nil {
		return status.Because(arcusv1.ReasonDeleting, "stopping the nodes and removing their znodes")
	}
	wanted, size := *p.cache.Spec.Replicas, p.wantedSize()
	if p.fleet.Set == nil || size == wanted && (p.fleet.Size() != size || len(p.fleet.Pods) != int(size)) {
		return status.Because(arcusv1.ReasonScaling, "scaling to %d nodes", wanted)
	}
	var behind int
	var waiting *status.Cause
	for _, pod := range p.fleet.Pods {
		if pod.Ordinal < wanted && (p.outdated(pod) || p.tuningOf(pod) != tuningInEffect) {
			behind++
		}
		if !p.serves(pod) && waiting == nil {
			waiting = status.Because(arcusv1.ReasonStarting, "waiting for pod %s to join the ring", pod.Name)
		}
	}
	if behind > 0 {
		return status.Because(arcusv1.ReasonUpdating, "updating: %d of %d nodes to go", behind, wanted)
	}
	return waiting
}
