package plan

import (
	"maps"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
)

// grouped is one StatefulSet for each shard, whose pods are a master and its slaves.
type grouped struct{ size int32 }

func (grouped) usesReplicatedTree() bool { return true }
func (grouped) needsAgents() bool        { return true }
func (g grouped) nodesPerReplica() int32 { return g.size }
func (grouped) sharesBudget() bool       { return false }

func (grouped) secrets(spec Spec) []Object {
	return []Object{{Object: spec.MirrorKey(), Wanted: true, RandomField: resources.MirrorKeyField}}
}

// A server is back in its group, empty, before the kubelet has noticed that it was gone.
func (grouped) hasData(pod *fleet.Pod) bool {
	return pod.Agent != nil && pod.Agent.Phase == agentapi.Joined
}

func (g grouped) hasPlace(spec Spec, ordinal int32) bool {
	group, seat := spec.Seat(ordinal)
	return group < spec.Replicas && seat < g.size
}

func (g grouped) places(seen Observation, _ nodes) (ordinals []int32) {
	for group := range seen.Spec.Replicas {
		for seat := range g.size {
			ordinals = append(ordinals, seen.Spec.OrdinalAt(group, seat))
		}
	}
	return ordinals
}

func (grouped) mapping(spec Spec, ordinal int32) registry.Node {
	group, _ := spec.Seat(ordinal)
	return registry.Node{Name: spec.NodeName(ordinal), Group: resources.GroupName(group)}
}

func (g grouped) retiring(seen Observation) (names []string) {
	numbers := slices.Collect(maps.Keys(seen.Fleet.Groups))
	for _, pod := range seen.Fleet.Pods {
		number, _ := seen.Spec.Seat(pod.Ordinal)
		numbers = append(numbers, number)
	}
	for _, number := range numbers {
		if number >= g.layout(seen.Spec).Groups {
			names = append(names, resources.GroupName(number))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (g grouped) step(seen Observation, all nodes) (Sizing, *Restart) {
	layout := g.layout(seen.Spec)
	groups := groupsOf(seen, all, layout)
	sizing := seatGroups(seen.Spec, groups, layout)
	if replica, ok := rollout.NextReplicaRestart(groups, layout); ok {
		return sizing, &Restart{Ordinal: replica.Ordinal, ConfirmRing: true}
	}
	return sizing, nil
}

func (grouped) stop(seen Observation, all nodes) Sizing {
	return seatGroups(seen.Spec, groupsOf(seen, all, rollout.Layout{}), rollout.Layout{})
}

func (g grouped) layout(spec Spec) rollout.Layout {
	if spec.Cache.DeletionTimestamp != nil {
		return rollout.Layout{}
	}
	return rollout.Layout{Groups: spec.Replicas, GroupSize: g.size}
}

func seatGroups(spec Spec, groups []rollout.Group, layout rollout.Layout) (sizing Sizing) {
	for i, seats := range rollout.NextSeats(groups, layout) {
		number, before := groups[i].Number, groups[i].Seats.Count
		step := GroupStep{Number: number, Seats: seats, Budget: spec.GroupBudget(number), ConfirmRing: seats.Count < before}
		if number < layout.Groups {
			step.Object = spec.GroupSet(number, seats.First, seats.Count)
		}
		switch {
		case before == 0 && seats.Count > 0:
			step.News = "Adding group " + resources.GroupName(number)
		case before > 0 && seats.Count == 0:
			step.News = "Removing group " + resources.GroupName(number)
		}
		sizing.Groups = append(sizing.Groups, step)
	}
	return sizing
}

// groupsOf returns each group that is wanted, or of which anything is left.
func groupsOf(seen Observation, all nodes, layout rollout.Layout) (groups []rollout.Group) {
	members, ring := map[int32][]rollout.Replica{}, seen.Current()
	for number := range layout.Groups {
		members[number] = nil
	}
	for number := range seen.Fleet.Groups {
		members[number] = nil
	}
	replicator := replicatorOf(all)
	for _, n := range all {
		number, seat := seen.Spec.Seat(n.Ordinal)
		replica := rollout.Replica{Member: n.member(), Seat: seat}
		switch {
		case n.isStrangerTo(replicator):
			replica.Serving, replica.Failing = false, true
		case !n.isKnownEmpty():
			replica.Role = roleOf(n.Pod, number, ring)
			replica.Live = replica.Role != "" || n.Agent != nil && n.Agent.Role != "" && !n.isBeingFilled() || n.Agent == nil && n.Ready()
		}
		members[number] = append(members[number], replica)
	}
	for _, number := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, rollout.Group{Number: number, Seats: seen.Fleet.Seats(number), Members: members[number]})
	}
	return groups
}

// roleOf goes by the ring where that can know.
func roleOf(pod *fleet.Pod, group int32, ensemble Ensemble) agentapi.Role {
	if entry, listed := ensemble.entryOf(pod); listed {
		return entry.Role()
	}
	if ensemble.speaksFor(pod) || pod.Agent == nil || pod.Agent.Role == "" {
		return ""
	}
	// A master that stays behind on a former ensemble gives way to the one on the new.
	if slices.ContainsFunc(ensemble.Ring, func(entry registry.Entry) bool {
		return entry.Group() == resources.GroupName(group) && entry.Role() == agentapi.Master && !entry.IsVacancy()
	}) {
		return agentapi.Slave
	}
	return pod.Agent.Role
}
