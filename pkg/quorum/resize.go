package quorum

import (
	"slices"
)

// Step is the next change to an ensemble. At most one of Add and Remove is set.
type Step struct {
	// Size is how many pods there should be. Before it falls, the configuration has to be confirmed.
	Size int
	// Add is the id of the member to give a vote, and Remove of the one to take it from.
	Add, Remove int
}

// NextStep moves an ensemble of size pods towards the members 1 to wanted.
func (e Ensemble) NextStep(size, wanted int) Step {
	config, leader := e.Config(), e.Leader()
	step := Step{Size: max(size, config.Highest())}
	// A member's fate is open while a change is under way or the leader has yet to report it.
	if leader == nil || leader.Config.Version != config.Version || leader.Proposed.Version > config.Version {
		return step
	}
	if needed := max(wanted, config.Highest()); size > needed {
		return Step{Size: needed}
	}
	// A failing member holds nothing up: the change may be what cures it.
	if slices.ContainsFunc(e, func(m Member) bool { return config.Has(m.ID) && !m.Synced && !m.Failing }) {
		return step
	}

	for id := 1; id <= wanted; id++ {
		if !config.Has(id) {
			if step.Size = max(step.Size, id); e.synced(id) && config.With(id).HasQuorum(e.synced) {
				step.Add = id
			}
			return step
		}
	}
	if leaver := e.nextLeaver(wanted, leader.ID); leaver != 0 && config.Without(leaver).HasQuorum(e.synced) {
		step.Remove = leaver
	}
	return step
}

// nextLeaver takes those that are down first, which strengthens the quorum, and the leader last, because
// its removal causes an election.
func (e Ensemble) nextLeaver(wanted, leaderID int) int {
	leavers := slices.DeleteFunc(slices.Clone(e.Config().IDs), func(id int) bool { return id <= wanted })
	slices.Reverse(leavers)
	for _, eligible := range []func(int) bool{
		func(id int) bool { return !e.synced(id) },
		func(id int) bool { return id != leaderID },
		func(int) bool { return true },
	} {
		if i := slices.IndexFunc(leavers, eligible); i >= 0 {
			return leavers[i]
		}
	}
	return 0
}
