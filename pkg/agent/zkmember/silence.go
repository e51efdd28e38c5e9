package zkmember

import (
	"fmt"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
	hangTimeout = time.Minute

	// A cache's shortest session lasts 10 s and is renewed every 3.3 s, so a stall of 6.7 s can end it. The pause between two
	// questions, the first question's 3 s and this much for the second add up to less.
	secondChanceTimeout = 1500 * time.Millisecond
	// One missed question proves nothing: the agent itself may have been held up.
	stallMisses = 2
	// Questions that fail at once take this long to count as a stall.
	stallTimeout = 4 * time.Second
	// If a restart did not cure a stall, the server is merely slow. So its successor has to answer for this long first.
	probation = time.Minute
)

// silence decides when a server that does not answer is killed. It reads no clock.
//
// Nobody takes over from an ensemble's only voter. When that resumes after a stall it expires every session at once, which
// empties every cache. A restarted one gives each session its full timeout.
type silence struct {
	// onProbation is true from a stall until the next server has proved steady.
	onProbation bool
	// onlyVoter is true if the last answer was from a server that served without any other.
	onlyVoter               bool
	steadySince, lastAnswer time.Time
	misses                  int
}

func (s *silence) answered(now time.Time, self agentapi.Member) {
	if s.lastAnswer.IsZero() || s.misses > 0 {
		s.steadySince = now
	}
	s.lastAnswer, s.misses = now, 0
	s.onlyVoter = self.Role != "" && slices.Equal(self.Config.IDs, []int{self.ID})
	s.onProbation = s.onProbation && now.Sub(s.steadySince) < probation
}

func (s *silence) missed() { s.misses++ }

// suspectsStall is true once a question has gone unanswered by a server that may not stall.
func (s *silence) suspectsStall() bool { return s.onlyVoter && !s.onProbation && s.misses > 0 }

// verdict returns why the server is to be killed, or "".
func (s *silence) verdict(now time.Time) string {
	switch length := now.Sub(s.lastAnswer).Truncate(time.Second); {
	case s.lastAnswer.IsZero() || s.misses < stallMisses:
	case s.suspectsStall() && length >= stallTimeout:
		return fmt.Sprintf("the ensemble's only member had stalled for %s, and a restart saves its sessions: check its CPU and memory", length)
	case length >= hangTimeout:
		return fmt.Sprintf("it had not answered for %s: check its CPU and memory", length)
	}
	return ""
}

// next returns the state for the server's successor. A server that died by itself has missed only one question.
func (s *silence) next() silence {
	return silence{onProbation: s.onProbation || s.suspectsStall() && s.misses >= stallMisses}
}
