package member

import "slices"

// debts says what a member's server may hold that another group owns. When a group is added, the others keep its keys as they
// were. That does no harm until it is removed again.
type debts struct {
	// groups are those in the ring, and owed those whose keys the server has not dropped since they came.
	groups, owed []string
}

// see takes the ring's groups. It reports whether one has gone while it was owed, so that old values would be read.
func (d debts) see(own string, groups []string) (next debts, exposed bool) {
	next.groups = slices.Compact(slices.Sorted(slices.Values(append([]string{own}, groups...))))
	for _, name := range next.groups {
		if name != own && (slices.Contains(d.owed, name) || !slices.Contains(d.groups, name)) {
			next.owed = append(next.owed, name)
		}
	}
	return next, slices.ContainsFunc(d.owed, func(name string) bool { return !slices.Contains(groups, name) })
}

// paid follows a purge by a ring of the given groups.
func (d debts) paid(groups []string) debts {
	d.owed = slices.DeleteFunc(slices.Clone(d.owed), func(name string) bool { return slices.Contains(groups, name) })
	return d
}
