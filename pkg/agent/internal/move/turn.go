package move

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

var (
	errLockLost    = errors.New("its lock was lost")
	errRingChanged = errors.New("another node joined or left meanwhile")
	errWithdrawn   = errors.New("migration was switched off, or the whole cluster is stopping")
	errServerDied  = errors.New("its server died")
	errStopping    = errors.New("its pod is stopping")
)

// decide chooses between a hand-over and a plain change.
func (s *State) decide() Effect {
	switch {
	case s.event.Err != nil && s.joining():
		s.result = s.event.Err // It cannot join without ZooKeeper either, and its agent will try again.
		return s.then((*State).release)
	case s.event.Err != nil:
		return s.fail(s.event.Err)
	case s.joining() && s.view.Log.LastOut == s.mover.Node:
		s.request = purgelog.Request{Node: s.mover.Node, Keeping: true}
		return s.then((*State).keepKeys)
	case s.view.Migration == nil || !s.mover.Able || len(s.peers()) == 0:
		return s.then((*State).stopWorker)
	case !answered[CheckEmpty](s):
		return CheckEmpty{s.view.Log.Nodes()}
	case s.event.Answer:
		return s.then((*State).stopWorker)
	}
	s.migration, s.underWay, s.record.Step, s.aheadSince = *s.view.Migration, true, agentapi.Waiting, s.now()
	if !s.joining() {
		s.deadline = s.started.Add(s.timeLimit()) // Its pod's grace period is running, so the wait for its turn counts too.
	}
	return s.then((*State).awaitTurn)
}

// awaitTurn waits for as long as the hand-overs before it keep ending.
func (s *State) awaitTurn() Effect {
	if record := s.view.Record; record != nil && record.Node != s.aheadNode {
		s.aheadNode, s.aheadHost, s.aheadSince = record.Node, record.Host, s.now()
	}
	switch {
	case s.now().Sub(s.aheadSince) > 2*s.timeLimit()+time.Minute:
		return s.fail(fmt.Errorf("the hand-over of %s before it does not end", s.aheadHost))
	case s.view.Record != nil && s.locking:
		s.locking, s.view.Held = false, false // One that is abandoned is for CleanUp.
		return Unlock{}
	case s.view.Record != nil:
		return s.poll()
	case !s.locking:
		return Observe{Lock: true}
	case !s.view.Held:
		return s.poll()
	case len(s.peers()) == 0 || s.view.Log.Has(s.mover.Node) == s.joining():
		return s.fail(errRingChanged)
	}
	s.record.Peers, s.ring, s.plannedTime = s.peers(), s.view.Log.Ring, s.timeToSwitch()
	if s.joining() {
		s.deadline = s.now().Add(s.timeLimit())
	}
	s.hasTurn = true
	return s.then((*State).survey)
}

func (s *State) peers() []string {
	return slices.DeleteFunc(s.view.Log.Nodes(), func(node string) bool { return node == s.mover.Node })
}

// interruption returns why a hand-over must not go on, whatever its stage.
func (s *State) interruption(retry bool) (cause error) {
	switch {
	case s.event.ServerDead:
		cause = errServerDied
	case s.event.Err != nil && !retry:
		cause = s.event.Err
	case s.working && s.event.Worker.Err != nil:
		cause = s.event.Worker.Err
	case s.hasTurn && answered[Observe](s):
		cause = s.checkTurn()
	}
	if cause == nil && !s.switched {
		return s.checkStillWanted()
	}
	return cause
}

func (s *State) checkTurn() error {
	version := s.ring.Version
	if s.switched {
		version++
	}
	switch {
	case !s.holdsTurn():
		return errLockLost
	case s.view.Log.Ring.Created != s.ring.Created || s.view.Log.Ring.Version != version:
		return errRingChanged
	}
	return nil
}

// checkStillWanted returns why the hand-over must not go on to its switch.
func (s *State) checkStillWanted() error {
	switch allowed := s.timeToSwitch(); {
	case s.event.Stopping && s.joining():
		return errStopping
	case s.view.Migration == nil:
		return errWithdrawn
	case allowed < s.timeLimit() && s.now().Sub(s.started) > allowed:
		return fmt.Errorf("its pod's grace period of %d s is running out", *s.view.GraceSeconds)
	case !s.deadline.IsZero() && s.now().After(s.deadline):
		return fmt.Errorf("the time limit of %s ran out", s.timeLimit())
	}
	return nil
}

func (s *State) timeLimit() time.Duration {
	return time.Duration(s.migration.TimeLimitSeconds) * time.Second
}

// timeToSwitch is the time limit or, for a leaver whose pod will be killed sooner, what that leaves of it.
func (s *State) timeToSwitch() time.Duration {
	if s.view.GraceSeconds != nil && !s.joining() {
		return min(s.timeLimit(), agentapi.TimeToSwitch(*s.view.GraceSeconds))
	}
	return s.timeLimit()
}
