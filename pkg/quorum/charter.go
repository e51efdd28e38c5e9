package quorum

import (
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// An epoch has 31 bits and rises by one with each election. Counting seconds from here outruns that until 2093.
var epochZero = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// OpenCharter returns the newest charter that some pod holds and no leader has yet come of.
func (e Ensemble) OpenCharter() (open *agentapi.Charter) {
	for _, m := range e {
		if m.Charter != nil && (open == nil || m.Charter.Epoch > open.Epoch) {
			open = m.Charter
		}
	}
	if leader := e.Leader(); open != nil && leader != nil && leader.Epoch > open.Epoch {
		return nil
	}
	return open
}

// NewCharter orders the survivors to carry on alone or, if there are none, all who answer to start empty.
// It returns nil if nobody answers.
//
// ZooKeeper turns away a client that has seen a later transaction than it has, so the epoch has to exceed
// that of any ensemble that was ever at this address. The clock provides that.
func (e Ensemble) NewCharter(now time.Time) *agentapi.Charter {
	charter := &agentapi.Charter{Epoch: int64(now.Sub(epochZero) / time.Second)}
	for _, m := range e {
		if m.Report != nil {
			charter.Epoch = max(charter.Epoch, m.Report.Epoch+1)
			charter.IDs = append(charter.IDs, m.ID)
		}
		if m.Charter != nil {
			charter.Epoch = max(charter.Epoch, m.Charter.Epoch+1)
		}
	}
	if survivors := e.Survivors(); len(survivors) > 0 {
		charter.IDs = survivors
	}
	if len(charter.IDs) == 0 {
		return nil
	}
	return charter
}
