// Package quorum decides how an ensemble's membership changes next. It is pure: one observed state in, one
// step out.
package quorum

import (
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

// Member is one pod of an ensemble, or the gap where one should be.
type Member struct {
	ID int
	// Report is nil if the member's agent does not answer.
	Report *agentapi.Member
	// Synced is true while the server follows or leads and is here to stay, with a vote or without.
	Synced bool
	// Failing is true when it is known why the member is not synced, so that waiting is pointless.
	Failing bool
	// Charter is the order that its pod holds, if any.
	Charter *agentapi.Charter
}

// Ensemble lists its members by rising id.
type Ensemble []Member

// Member returns the member with an id, or one that is nowhere to be seen.
func (e Ensemble) Member(id int) Member {
	if i := slices.IndexFunc(e, func(m Member) bool { return m.ID == id }); i >= 0 {
		return e[i]
	}
	return Member{ID: id}
}

// Leader returns the report of the leader, or nil. A deposed one may not have noticed yet.
func (e Ensemble) Leader() (leader *agentapi.Member) {
	for _, m := range e {
		if m.Report != nil && m.Report.Role == zkadmin.Leader && (leader == nil || m.Report.Epoch > leader.Epoch) {
			leader = m.Report
		}
	}
	return leader
}

// Config returns the newest committed configuration that any member knows.
func (e Ensemble) Config() (config zkadmin.Config) {
	for _, m := range e {
		if m.Report != nil {
			config = config.Newer(m.Report.Config)
		}
	}
	return config
}

// Survivors returns the voting members that answer and have data.
func (e Ensemble) Survivors() []int {
	return slices.DeleteFunc(slices.Clone(e.Config().IDs), func(id int) bool {
		report := e.Member(id).Report
		return report == nil || !report.HasData
	})
}

// Stranded reports whether no quorum can ever form: too many members answer that they have no data.
func (e Ensemble) Stranded() bool {
	mayHaveData := func(m Member) bool { return m.Report == nil || m.Report.HasData }
	if config := e.Config(); len(config.IDs) > 0 {
		return !config.HasQuorum(func(id int) bool { return mayHaveData(e.Member(id)) })
	}
	return len(e) > 0 && !slices.ContainsFunc(e, mayHaveData)
}

func (e Ensemble) synced(id int) bool { return e.Member(id).Synced }
