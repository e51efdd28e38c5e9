package memcached

import (
	"cmp"
	"context"
	"fmt"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/monitors"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// summarize fills in the status from what the pass saw, however far it got.
func (p *pass) summarize(ctx context.Context, stoppedBy *status.Cause) status.Summary {
	wanted := p.wantedNodes()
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

	p.autoscale(ctx, &summary)
	summary.Features = append(summary.Features, p.migrationFeature())
	monitors.Summarize(&summary, p.monitoring)

	s := &p.cache.Status
	s.Ready = fmt.Sprintf("%d/%d", serving, p.wantedNodes())
	s.Replicas, s.ReadyReplicas, s.Selector = p.fleet.Count(), serving, p.build.Selector()
	s.Container, s.Image = resources.MemcachedContainer, p.build.Image()
	s.AgentImage = p.build.Images.Agent
	if p.bindingName != "" {
		s.Binding = &arcusv1.Binding{Name: p.bindingName}
	}
	if p.fleet.Grouped {
		p.summarizeGroups(&summary)
	}
	summary.Write(&s.ClusterStatus, p.cache.Generation)
	p.writeMigrationStatus()
	p.report()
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
	if p.fleet.Grouped {
		return p.workOnGroups()
	}
	wanted, size := p.replicas, p.wantedSize()
	if p.fleet.Set == nil || size == wanted && (p.fleet.Size() != size || len(p.fleet.Pods) != int(size)) {
		return status.Because(arcusv1.ReasonScaling, "scaling to %d nodes", wanted)
	}
	if behind := p.behind(); behind > 0 {
		return status.Because(arcusv1.ReasonUpdating, "updating: %d of %d nodes to go", behind, wanted)
	}
	for _, pod := range p.fleet.Pods {
		if !p.serves(pod) {
			return status.Because(arcusv1.ReasonStarting, "waiting for pod %s to join the ring", pod.Name)
		}
	}
	return nil
}

func (p *pass) wantedNodes() int32 {
	if p.fleet.Grouped {
		return p.replicas * p.groupSize()
	}
	return p.replicas
}

// behind counts the nodes that an update has yet to reach.
func (p *pass) behind() (count int32) {
	for _, pod := range p.fleet.Pods {
		if p.stays(pod) && (p.outdated(pod) || p.tuningOf(pod) != tuningInEffect) {
			count++
		}
	}
	return count
}
