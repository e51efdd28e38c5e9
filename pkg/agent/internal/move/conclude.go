package move

import (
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
