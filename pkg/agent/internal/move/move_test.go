package move

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

// script answers each effect at once and with success, except as a test's twist has it. Package simulation does the hard cases.
type script struct {
	now   time.Time
	view  View
	twist func(s *script, effect Effect, event *Event)
	// done has each effect but mere observations, and outcome what was concluded.
	done    []string
	outcome agentapi.Handover
}

func (s *script) play(t *testing.T, direction agentapi.Direction) error {
	s.view.Log.Members = []purgelog.Member{{Node: "peer"}}
	if direction == agentapi.Leave {
		s.view.Log.Members = append(s.view.Log.Members, purgelog.Member{Node: "self"})
	}
	state, effect := Start(Mover{ID: "id", Direction: direction, Node: "self", Able: true}, s.now)
	for range 1000 {
		if done, ok := effect.(Done); ok {
			return done.Err
		}
		state, effect = Next(state, s.answer(effect))
	}
	require.Fail(t, "it does not end", s.done)
	return nil
}

func (s *script) answer(effect Effect) Event {
	name := strings.TrimPrefix(fmt.Sprintf("%T", effect), "move.")
	switch effect := effect.(type) {
	case Observe:
		s.now, s.view.Held, name = s.now.Add(effect.Wait), effect.Lock, string(effect.Request.Purge)
	case Pause:
		s.now = s.now.Add(effect.For)
	case WriteRecord:
		s.view.Record, name = &effect.Record, "Record:"+string(effect.Record.Step)+map[bool]string{true: "!"}[effect.Record.Exposed]
	case StartWorker:
		name = string(effect.Record.Step)
	case Switch:
		s.view.Log.Ring.Version++
	case Conclude:
		s.outcome = effect.Outcome
	}
	event := Event{Began: s.now, Now: s.now, Worker: Worker{Ended: true}}
	if name != "" {
		s.done = append(s.done, name)
	}
	if s.twist != nil {
		s.twist(s, effect, &event)
	}
	event.View = s.view
	return event
}

func (s *script) after(name string) bool { return slices.Contains(s.done, name) }

// A record with "!" says that giving up needs a purge.
func TestTheOrderOfEffects(t *testing.T) {
	const (
		joinBegins  = "CheckEmpty Record:Waiting Survey Flush Record:Copying Copying "
		leaveBegins = "CheckEmpty Record:Waiting Survey Leaving CheckScrubbing Record:Copying! Copying "
		switches    = "CheckScrubbing Record:Switching! Switch Verifying Record:Verifying! "
	)
	away := errors.New("away")
	for name, test := range map[string]struct {
		direction     agentapi.Direction
		twist         func(*script, Effect, *Event)
		want, failure string
		err           error
	}{
		"a join": {direction: agentapi.Join,
			want: joinBegins + "Record:CatchingUp CatchingUp " + switches + "Record:Rechecking! Rechecking Record:Scrubbing Conclude Unlock"},
		"a leave": {direction: agentapi.Leave,
			want: leaveBegins + "Record:CatchingUp! CatchingUp " + switches + "Record:Rechecking! Rechecking Conclude Unlock"},
		"a plain join":  {direction: agentapi.Join, twist: func(s *script, _ Effect, _ *Event) { s.view.Migration = nil }, want: "Flush Switch"},
		"a plain leave": {direction: agentapi.Leave, twist: func(s *script, _ Effect, _ *Event) { s.view.Migration = nil }, want: "Leaving Switch"},
		"the last node out returns": {direction: agentapi.Join,
			twist: func(s *script, _ Effect, _ *Event) { s.view.Log.LastOut = "self" }, want: "Switch"},
		"a joiner does not take an error for migration being off": {direction: agentapi.Join,
			twist: func(_ *script, _ Effect, e *Event) { e.Err = away }, err: away},
		"a leaver's worker fails": {direction: agentapi.Leave,
			twist: func(_ *script, _ Effect, e *Event) { e.Worker.Err = errors.New("full") },
			want:  leaveBegins + "StopWorker Pause GaveUp Switch Conclude Unlock", failure: "at the step Copying: full"},
		"the ring changes under a joiner": {direction: agentapi.Join,
			twist: func(s *script, effect Effect, _ *Event) {
				if _, ok := effect.(StartWorker); ok && s.after("Verifying") {
					s.view.Log.Ring.Version++
				}
			},
			want:    joinBegins + "Record:CatchingUp CatchingUp " + switches + "StopWorker Flush Conclude Unlock",
			failure: "at the step Verifying: another node joined or left meanwhile"},
		"a joiner's pod stops": {direction: agentapi.Join,
			twist: func(s *script, _ Effect, e *Event) { e.Stopping = s.after("Copying") },
			want:  joinBegins + "StopWorker Pause Flush Conclude Unlock", failure: "at the step Copying: its pod is stopping"},
		"a leaver that cannot ask for the purge leaves its record": {direction: agentapi.Leave,
			twist: func(s *script, effect Effect, e *Event) {
				if _, ok := effect.(Observe); ok && s.after("Copying") {
					e.Err = away
				}
			},
			want: leaveBegins + "StopWorker Pause GaveUp Switch Unlock"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{now: time.Unix(1e9, 0), view: View{Migration: &agentapi.Migration{TimeLimitSeconds: 600}}, twist: test.twist}
			assert.Equal(t, test.err, s.play(t, test.direction))
			assert.Equal(t, test.want, strings.Join(s.done, " "))
			assert.Equal(t, test.failure, s.outcome.Failure)
		})
	}
}
