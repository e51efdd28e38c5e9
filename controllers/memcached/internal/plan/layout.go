package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
)

// stored returns the zero value if the znodes were not read.
func (e Ensemble) stored() registry.Handovers { return *cmp.Or(e.Handovers, &registry.Handovers{}) }

// askedGroups returns how many groups the stored layout asks for.
func (e Ensemble) askedGroups() int32 { return cmp.Or(e.stored().Layout, &agentapi.Layout{}).Groups }

// target returns what the groups' pods are to become.
func (g grouped) target(seen Observation, all nodes) rollout.Layout {
	if seen.Spec.Cache.DeletionTimestamp != nil {
		return rollout.Layout{}
	}
	stored, asked, replicator := seen.Current().stored(), seen.Current().askedGroups(), knownReplicator(seen, all)
	target := rollout.Layout{Groups: seen.Spec.Replicas, GroupSize: g.size}
	target.ByAgents = replicator == agentapi.ByAgent || replicator == "" && stored.Ownership != nil
	switch ownership := stored.Ownership; {
	case !target.ByAgents || target.Groups == 0:
	case stored.OwnershipDamage != nil:
		target.Involved, target.Moving = math.MaxInt32, true
	case ownership != nil:
		// The masters may begin a move to what the layout asks for until it has been replaced.
		target.Involved = max(ownership.From, ownership.To, asked)
		target.Moving = ownership.IsMoving() || ownership.To != target.Groups || asked != target.Groups
	}
	return target
}

func (g grouped) instructions(seen Observation, all nodes) Instructions {
	ensemble, wanted := seen.Current(), seen.Spec.Replicas
	stored, asked := ensemble.stored(), ensemble.askedGroups()
	hasOwnership := stored.Ownership != nil || stored.OwnershipDamage != nil
	if !hasOwnership || !seen.hasWorkload() && min(wanted, asked) == 0 {
		return Instructions{Layout: g.layout(seen.Spec, wanted), RemoveOwnership: hasOwnership}
	}

	// Groups that have yet to give their keys away are not new, so a reversed spec gives the move up at once.
	established := asked
	if ownership := stored.Ownership; ownership != nil {
		if established = cmp.Or(asked, ownership.To); !ownership.Switching {
			established = max(established, ownership.From)
		}
	}
	if 0 < established && established < wanted && slices.ContainsFunc(groupsOf(seen, all, wanted), func(group rollout.Group) bool {
		return established <= group.Number && group.Number < wanted && !group.CanTakeKeys(g.size)
	}) {
		wanted = established
	}
	return Instructions{Layout: g.layout(seen.Spec, wanted)}
}

// lostLayout asks for no change, since the spec may be one that is refused.
func (g grouped) lostLayout(seen Observation, ensemble Ensemble) *agentapi.Layout {
	switch stored := ensemble.Handovers; {
	case stored == nil || stored.Layout != nil:
		return nil
	case stored.Ownership != nil:
		return g.layout(seen.Spec, stored.Ownership.To)
	}
	var groups int32
	for seen.Fleet.Groups[groups] != nil {
		groups++
	}
	return g.layout(seen.Spec, groups)
}

func (g grouped) lastLayout() *agentapi.Layout { return &agentapi.Layout{NodesPerGroup: g.size} }

func (g grouped) layout(spec Spec, groups int32) *agentapi.Layout {
	return &agentapi.Layout{Groups: groups, NodesPerGroup: g.size, Migration: wantedMigration(spec)}
}

// ownsNoKeys reports whether a group is rightly missing from the ring: it is yet to get keys, or has given them away.
func (e Ensemble) ownsNoKeys(group int32) bool {
	return e.stored().MayOwnNoKeys(group) && !e.listsMasterOf(group)
}

// SameMove reports whether two reads agree on which groups own keys, and on how many are asked to.
func SameMove(a, b registry.Handovers) bool {
	counts := func(h registry.Handovers) [3]int32 {
		ownership := cmp.Or(h.Ownership, &agentapi.Ownership{})
		return [3]int32{ownership.From, ownership.To, cmp.Or(h.Layout, &agentapi.Layout{}).Groups}
	}
	return counts(a) == counts(b)
}
