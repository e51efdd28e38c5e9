// Package rollout decides which pod goes next. It is pure: one observed state in, one step out.
package rollout

import "slices"

// Member is one pod of a cluster, or the gap where one should be.
type Member struct {
	Ordinal int32
	Exists  bool
	// Terminating is true from the request to delete the pod until it is gone.
	Terminating bool
	// Serving is true while the member does its job for clients.
	Serving bool
	// Failing is true when it is known why the member does not serve, so that waiting is pointless.
	Failing bool
	// Outdated is true when only a restart brings the member to the spec.
	Outdated bool
}

// NextSize returns how many members there should be next. Members are sorted by ordinal.
func NextSize(members []Member, size, wanted int32) int32 {
	if wanted >= size || wanted == 0 {
		return wanted
	}
	// Members that serve nobody can go at no cost.
	next := size
	for next > wanted && !slices.ContainsFunc(members, func(m Member) bool { return m.Ordinal == next-1 && m.Serving }) {
		next--
	}
	if next < size {
		return next
	}
	// A failing member holds nothing up: shrinking may be what cures it.
	inMotion := func(m Member) bool {
		return m.Terminating || m.Ordinal >= size || !m.Serving && !m.Failing
	}
	if slices.ContainsFunc(members, inMotion) {
		return size
	}
	return size - 1
}

// NextRestart returns the member to restart now, if any. Among serving members, the last in the list goes
// first.
func NextRestart(members []Member, size int32) (member Member, ok bool) {
	due := func(m Member) bool { return m.Outdated && m.Exists && !m.Terminating && m.Ordinal < size }

	// Replacing a member that does not serve disrupts nothing, and is how a reverted mistake heals.
	if i := slices.IndexFunc(members, func(m Member) bool { return due(m) && !m.Serving }); i >= 0 {
		return members[i], true
	}
	if slices.ContainsFunc(members, func(m Member) bool { return !m.Serving || m.Terminating || m.Ordinal >= size }) {
		return Member{}, false
	}
	for _, m := range slices.Backward(members) {
		if due(m) {
			return m, true
		}
	}
	return Member{}, false
}
