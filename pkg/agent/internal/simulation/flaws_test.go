package simulation

import (
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/move"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

// flaw is a deliberate break, which shows that the checks can fail.
type flaw string

const (
	noPurge           flaw = "a purge is skipped"
	noVerification    flaw = "copies are not compared after the switch"
	noRecheck         flaw = "the recheck for late clients is skipped"
	noFlush           flaw = "a node rejoins without being emptied"
	noExposure        flaw = "the record does not say that copies exist"
	noPurgeOnFailure  flaw = "a failed leave asks for no purge"
	noWaitForLateness flaw = "a purge does not wait for late clients"
	noLease           flaw = "a worker writes after its lease"
	noCleanUp         flaw = "nobody ends an abandoned hand-over"
)

var flaws = []flaw{noPurge, noVerification, noRecheck, noFlush, noExposure, noPurgeOnFailure, noWaitForLateness, noLease, noCleanUp}

func (f flaw) skips(step agentapi.Step) bool {
	return f == noVerification && step == agentapi.Verifying || (f == noVerification || f == noRecheck) && step == agentapi.Rechecking
}

func (f flaw) spoil(effect move.Effect) move.Effect {
	switch e := effect.(type) {
	case move.Flush:
		if f == noFlush {
			return move.Pause{}
		}
	case move.WriteRecord:
		e.Record.Exposed = e.Record.Exposed && f != noExposure
		return e
	case move.Observe:
		if f == noPurgeOnFailure && e.Request.Purge == purgelog.GaveUp {
			e.Request.Purge = ""
		}
		return e
	}
	return effect
}

// sweeperTime runs so fast, for that flaw, that no wait lasts.
func (f flaw) sweeperTime(now time.Time) time.Time {
	if f == noWaitForLateness {
		return start.Add(now.Sub(start) * 1000)
	}
	return now
}
