package memcached

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// summarizeGroups shows the roles, and puts a group's lack of copies in front of what else is known.
func (p *pass) summarizeGroups(summary *status.Summary) {
	s := &p.cache.Status
	before, groups := s.Groups, p.groups()
	s.Groups, s.Replicas = nil, int32(len(p.fleet.Groups)) //nolint:gosec // There are at most 500.
	var lack *status.Cause
	for _, group := range groups {
		shown := p.show(group)
		s.Groups = append(s.Groups, shown)
		// A group that is still being founded has lost nothing.
		hadSlave := slices.ContainsFunc(before, func(g arcusv1.ReplicationGroup) bool { return g.Name == shown.Name && len(g.Slaves) > 0 })
		if group.Number < p.layout().Groups && (hadSlave || meta.IsStatusConditionTrue(s.Conditions, arcusv1.ConditionDegraded)) {
			lack = cmp.Or(lack, lackOf(shown))
		}
	}
	switch {
	case lack == nil:
	case summary.Fault != nil:
		summary.Fault = status.Because(summary.Fault.Reason, "%s; %s", summary.Fault.Message, lack.Message)
	case summary.Progress != nil:
		summary.Fault = status.Because(lack.Reason, "%s; %s", lack.Message, summary.Progress.Message)
	default:
		summary.Fault = lack
	}
	if _, held := rollout.Holder(groups, p.layout()); held && summary.Fault != nil && summary.Fault.Reason != arcusv1.ReasonNoSlave && p.behind() > 0 {
		summary.Fault = status.Because(summary.Fault.Reason, "%s; the update holds until each group is whole", summary.Fault.Message)
	}
}

func (p *pass) show(group rollout.Group) arcusv1.ReplicationGroup {
	shown := arcusv1.ReplicationGroup{Name: resources.GroupName(group.Number)}
	for _, member := range group.Members {
		switch pod := p.build.PodName(member.Ordinal); member.Role {
		case agentapi.Master:
			shown.Master = pod
		case agentapi.Slave:
			shown.Slaves = append(shown.Slaves, pod)
		}
	}
	return shown
}

func lackOf(group arcusv1.ReplicationGroup) *status.Cause {
	switch {
	case group.Master == "":
		return status.Because(arcusv1.ReasonNoMaster, "group %s has no master", group.Name)
	case len(group.Slaves) == 0:
		return status.Because(arcusv1.ReasonNoSlave, "group %s has no slave, so pod %s holds its only copy", group.Name, group.Master)
	}
	return nil
}

func (p *pass) workOnGroups() *status.Cause {
	layout := p.layout()
	groups := p.groups()
	if slices.ContainsFunc(groups, func(g rollout.Group) bool {
		return g.Number >= layout.Groups || g.Seats != rollout.Seats{Count: layout.GroupSize} || len(g.Members) != int(layout.GroupSize)
	}) {
		return status.Because(arcusv1.ReasonScaling, "scaling to %d groups of %d", layout.Groups, layout.GroupSize)
	}
	var waiting string
	if holder, held := rollout.Holder(groups, layout); held {
		waiting = p.awaitedIn(holder)
	}
	switch behind := p.behind(); {
	case behind > 0 && waiting != "":
		return status.Because(arcusv1.ReasonUpdating, "updating: %d of %d nodes to go; the update holds until %s", behind, p.wantedNodes(), waiting)
	case behind > 0:
		return status.Because(arcusv1.ReasonUpdating, "updating: %d of %d nodes to go", behind, p.wantedNodes())
	case waiting != "":
		return status.Because(arcusv1.ReasonStarting, "waiting until %s", waiting)
	}
	return nil
}

func (p *pass) awaitedIn(group rollout.Group) string {
	for _, member := range group.Members {
		switch pod := p.build.PodName(member.Ordinal); {
		case member.Serving:
		case member.Role == agentapi.Slave && !member.Terminating:
			return fmt.Sprintf("pod %s has had time to sync", pod)
		default:
			return fmt.Sprintf("pod %s is in its group", pod)
		}
	}
	return fmt.Sprintf("group %s has one master", resources.GroupName(group.Number))
}
