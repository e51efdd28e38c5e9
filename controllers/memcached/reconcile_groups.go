package memcached

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get

// readReplicationSettings reads past the cache, which holds only what the operator made.
func (p *pass) readReplicationSettings(ctx context.Context) error {
	if !p.fleet.Grouped || p.cache.Spec.Replication.ConfigMap == nil {
		return nil
	}
	source, configMap := p.cache.Spec.Replication.WithDefaults().ConfigMap, &corev1.ConfigMap{}
	err := p.Fresh.Get(ctx, client.ObjectKey{Namespace: p.cache.Namespace, Name: source.Name}, configMap)
	if apierrors.IsNotFound(err) {
		return status.Because(arcusv1.ReasonInvalidSpec, "ConfigMap %s, which spec.replication.configMap names, does not exist: create it", source.Name)
	}
	text, isText := configMap.Data[source.Key]
	binary, isBinary := configMap.BinaryData[source.Key]
	if err == nil && !isText && !isBinary {
		return status.Because(arcusv1.ReasonInvalidSpec, "ConfigMap %s has no key %s: add it, or correct spec.replication.configMap.key", source.Name, source.Key)
	}
	p.build.ReplicationSettings = slices.Concat(binary, []byte(text))
	return err
}

func (p *pass) layout() rollout.Layout {
	if p.cache.DeletionTimestamp != nil {
		return rollout.Layout{}
	}
	return rollout.Layout{Groups: p.replicas, GroupSize: p.groupSize()}
}

func (p *pass) groupSize() int32 { return p.cache.Spec.Replication.WithDefaults().NodesPerGroup }

// roleOf goes by the ring where that can know, like serves.
func (p *pass) roleOf(pod *fleet.Pod) agentapi.Role {
	if i := slices.IndexFunc(p.ring, func(entry registry.Entry) bool { return entry.Address() == pod.CacheAddress() }); i >= 0 {
		return p.ring[i].Role()
	}
	if p.ringSpeaksFor(pod) || pod.Agent == nil || pod.Agent.Role == "" {
		return ""
	}
	// A master that stays behind on a former ensemble gives way to the one on the new.
	group, _ := p.build.Seat(pod.Ordinal)
	if slices.ContainsFunc(p.ring, func(entry registry.Entry) bool {
		return entry.Group() == resources.GroupName(group) && entry.Role() == agentapi.Master
	}) {
		return agentapi.Slave
	}
	return pod.Agent.Role
}

// groups returns each group that is wanted, or of which anything is left.
func (p *pass) groups() []rollout.Group {
	members := map[int32][]rollout.Replica{}
	for number := range p.layout().Groups {
		members[number] = nil
	}
	for number := range p.fleet.Groups {
		members[number] = nil
	}
	for _, pod := range p.fleet.Pods {
		number, seat := p.build.Seat(pod.Ordinal)
		role := p.roleOf(pod)
		live := role != "" || pod.Agent != nil && pod.Agent.Role != "" || pod.Agent == nil && pod.Ready()
		members[number] = append(members[number], rollout.Replica{Member: p.member(pod), Seat: seat, Live: live, Role: role})
	}
	var groups []rollout.Group
	for _, number := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, rollout.Group{Number: number, Seats: p.fleet.Seats(number), Members: members[number]})
	}
	return groups
}

// applyGroups repairs the StatefulSet and the budget of each group, and moves its seats one step.
func (p *pass) applyGroups(ctx context.Context) error {
	groups, layout := p.groups(), p.layout()
	for i, seats := range rollout.NextSeats(groups, layout) {
		group := groups[i]
		if seats.Count < group.Seats.Count {
			if err := p.confirmRoles(ctx); err != nil {
				return err
			}
		}
		if err := p.applyGroup(ctx, group.Number, seats); err != nil {
			return err
		}
		switch name := resources.GroupName(group.Number); {
		case group.Seats.Count == 0 && seats.Count > 0:
			p.event(corev1.EventTypeNormal, arcusv1.ReasonScaling, "Adding group %s", name)
		case group.Seats.Count > 0 && seats.Count == 0:
			p.event(corev1.EventTypeNormal, arcusv1.ReasonScaling, "Removing group %s", name)
		}
	}
	return nil
}

// applyGroup keeps a budget for exactly as long as the StatefulSet, by which a later pass finds it.
func (p *pass) applyGroup(ctx context.Context, number int32, seats rollout.Seats) error {
	if number >= p.layout().Groups {
		if seats.Count == 0 {
			if err := p.applier.Remove(ctx, p.build.GroupBudget(number)); err != nil {
				return err
			}
		}
		return p.fleet.Retire(ctx, p.applier, number, seats)
	}
	if err := p.fleet.ApplyGroup(ctx, p.applier, number, p.build.GroupSet(number, seats.First, seats.Count)); err != nil {
		return err
	}
	return p.applier.Apply(ctx, p.build.GroupBudget(number))
}

func (p *pass) restartNextReplica(ctx context.Context) error {
	replica, ok := rollout.NextReplicaRestart(p.groups(), p.layout())
	if !ok {
		return nil
	}
	if err := p.confirmRoles(ctx); err != nil {
		return err
	}
	return p.fleet.Restart(ctx, p.applier, p.Recorder, p.fleet.Pod(replica.Ordinal), p.template)
}

// confirmRoles asks ZooKeeper's leader whether the ring is still what this pass has read.
func (p *pass) confirmRoles(ctx context.Context) error {
	if !p.ringIsKnown {
		return nil
	}
	if err := p.claim.Session.Sync(ctx); err != nil {
		return err
	}
	ring, err := p.claim.Ring(ctx)
	if err == nil && !slices.Equal(ring, p.ring) {
		return status.ErrRetry
	}
	return err
}
