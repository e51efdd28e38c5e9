package move

import (
	"cmp"
	"fmt"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

// conclude leaves the record to CleanUp if the purges that it stands for could not be entered in the log.
func (s *State) conclude() Effect {
	_, tried := s.last.(Conclude)
	switch {
	case tried || s.record.Step == "" || s.request.Purge == purgelog.GaveUp || s.request.Purge == purgelog.Unverified:
	case s.last == nil:
		return s.observe()
	case s.ownsRecord():
		return Conclude{Outcome: s.record, RemoveRecord: true}
	case s.current && s.recorded == "" && (s.view.Migration != nil || s.migration != agentapi.Migration{}):
		return Conclude{Outcome: s.record}
	}
	return s.then((*State).release)
}

func (s *State) release() Effect {
	if s.locking {
		s.locking = false
		return Unlock{}
	}
	return Done{s.result}
}

// CleanUp begins to end a hand-over whose record is there without the lock.
func CleanUp(id string, now time.Time) (State, Effect) {
	return State{mover: Mover{ID: id}, stage: (*State).adopt, started: now}.ask(Observe{Lock: true})
}

// adopt writes its own ID into the record, so that the mover cannot go on should it come back.
func (s *State) adopt() Effect {
	abandoned := s.view.Record
	switch {
	case !s.current || !s.view.Held || abandoned == nil:
		s.result = s.event.Err
		return s.then((*State).release)
	case !s.ownsRecord():
		s.record = *abandoned
		s.record.ID, s.record.Step = s.mover.ID, agentapi.Purging
		s.record.Failure = cmp.Or(abandoned.Failure, fmt.Sprintf("its agent stopped or lost ZooKeeper at the step %s", abandoned.Step))
		return WriteRecord{s.record}
	}
	s.mover.Node, s.recorded = s.record.Node, s.record.Step
	if !s.record.Exposed {
		return s.then((*State).conclude)
	}
	s.request = purgelog.Request{Node: s.record.Node, Purge: purgelog.GaveUp}
	if s.record.Direction == agentapi.Join {
		s.request.Purge = purgelog.Unverified
	}
	s.waitEnds = s.now().Add(purgePatience)
	return s.then((*State).awaitCleanUp)
}

// awaitCleanUp keeps the lock meanwhile, because older agents start a hand-over without a look at the log.
func (s *State) awaitCleanUp() Effect {
	switch {
	case s.last == nil:
		return s.observe()
	case s.ownsRecord() && s.awaitsPurges() && !s.event.Stopping:
		return s.poll()
	}
	return s.then((*State).conclude)
}
