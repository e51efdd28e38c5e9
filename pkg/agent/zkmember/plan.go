package zkmember

import (
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

// plan is how a server starts.
type plan struct {
	// committed is the newest configuration that anybody knows.
	committed zkadmin.Config
	// joining is true if that leaves this member out.
	joining bool
}

// choosePlan reports false while starting could only do harm, or nothing.
func choosePlan(self agentapi.Member, peers []agentapi.Member) (p plan, ok bool) {
	committed, proposed, quorumServes := self.Config, self.Proposed, false
	for _, peer := range peers {
		committed, proposed = committed.Newer(peer.Config), proposed.Newer(peer.Proposed)
		quorumServes = quorumServes || peer.Role != ""
	}
	if committed.Has(self.ID) {
		return plan{committed: committed}, true
	}
	// An ensemble that died while adding this member cannot elect a leader without it.
	awaited := proposed.Version > committed.Version && proposed.Has(self.ID)
	return plan{committed: committed, joining: true}, len(committed.IDs) > 0 && (quorumServes || awaited)
}

// config is what the server starts with. It refuses one that leaves it out, so a joiner lists itself, under
// no version: whatever it hears from the members then wins.
func (p plan) config(id int) zkadmin.Config {
	if p.joining {
		return zkadmin.Config{IDs: p.committed.With(id).IDs}
	}
	return p.committed
}

// supersedes reports whether a server that started on old and does not serve would fare better on p.
func (p plan) supersedes(old plan, self agentapi.Member) bool {
	return p.committed.Version > self.Config.Version || p.joining && p.committed.Version > old.committed.Version
}

// quorumServesWithout reports whether the other members hold all that was ever committed. It counts the followers, since a leader
// takes some seconds to notice that they are gone.
func quorumServesWithout(id int, peers []agentapi.Member) bool {
	serves := func(voter int) bool {
		return voter != id && slices.ContainsFunc(peers, func(peer agentapi.Member) bool { return peer.ID == voter && peer.Role != "" })
	}
	return slices.ContainsFunc(peers, func(peer agentapi.Member) bool { return peer.Role == zkadmin.Leader && peer.Config.HasQuorum(serves) })
}
