package purgelog

import "slices"

// Request is what a node that changes the ring enters about itself. The zero value enters nothing.
type Request struct {
	Node string
	// Purge, unless it is empty, becomes a change.
	Purge Kind
	// Leaving says that its departure will need no further purge, and Keeping that it will enter with its old keys.
	Leaving, Keeping bool
}

// With enters a request.
func (l Log) With(r Request) Log {
	if r.Leaving {
		l = l.withMember(r.Node, func(m *Member) { m.Leaving = true })
	}
	if r.Keeping && !slices.Contains(l.Keeping, r.Node) {
		l.Keeping = append(slices.Clip(l.Keeping), r.Node)
	}
	if r.Purge == "" {
		return l
	}
	return l.withChange(r.Purge, r.Node).pruned()
}

// WithAgent notes that a member's own agent does its purges.
func (l Log) WithAgent(node string) Log {
	return l.withMember(node, func(m *Member) { m.HasAgent = true })
}

// WithPurge notes that a member has purged for the changes up to a serial.
func (l Log) WithPurge(node string, serial int64) Log {
	return l.withMember(node, func(m *Member) { m.Purged, m.Failure = max(m.Purged, serial), "" }).pruned()
}

// WithFailure notes why a member's purge keeps failing. The first cause stays, since its wording varies with each try.
func (l Log) WithFailure(node, cause string) Log {
	return l.withMember(node, func(m *Member) {
		if m.Failure == "" && slices.ContainsFunc(l.Changes, m.owes) {
			m.Failure = cause
		}
	})
}
