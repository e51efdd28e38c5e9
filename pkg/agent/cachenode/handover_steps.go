package cachenode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/handover"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

const (
	// A client may take this long to hear of the switch, and writes to the old owner until then.
	clientLag = 2 * time.Second
	// Full nodes take copies over this long, so that the misses do not come all at once.
	evictionSpread = 10 * time.Second
	// A server times its own scrub in whole seconds.
	scrubSlack = 1500 * time.Millisecond
)

func (m *move) timeLimit() time.Duration {
	return time.Duration(m.migration.TimeLimitSeconds) * time.Second
}

func (m *move) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, m.timeLimit(), fmt.Errorf("the time limit of %s ran out", m.timeLimit()))
}

// timeToSwitch is the time limit or, for a leaver whose pod will be killed sooner, what that leaves of it.
func (m *move) timeToSwitch(state registry.Handovers) time.Duration {
	if seconds, short := state.GracePeriods[m.record.Node]; short && m.change.direction == agentapi.Leave {
		return min(m.timeLimit(), agentapi.TimeToSwitch(seconds))
	}
	return m.timeLimit()
}

// checkStillWanted returns why the hand-over must not go on to its switch.
func (m *move) checkStillWanted(state registry.Handovers) error {
	if state.Migration == nil {
		return errWithdrawn
	}
	if allowed := m.timeToSwitch(state); allowed < m.timeLimit() && time.Since(m.started) > allowed {
		return hopeless{fmt.Errorf("its pod's grace period of %d s is running out", state.GracePeriods[m.record.Node])}
	}
	return nil
}

// prepare does all up to the switch.
func (m *move) prepare(ctx context.Context) error {
	leaving := m.change.direction == agentapi.Leave
	if leaving {
		// Its pod's grace period is running, so the wait for the lock counts too.
		var cancel context.CancelFunc
		ctx, cancel = m.limited(ctx)
		defer cancel()
	}
	m.enter(agentapi.Waiting)
	if err := m.awaitTurn(ctx); err != nil {
		return err
	}
	ctx, cancel := m.limited(ctx)
	defer cancel()
	if err := insist(ctx, func() error { return m.begin(ctx) }); err != nil {
		return err
	}
	if leaving {
		// Until the switch, the peers' scrubs would erase the copies.
		if err := m.guarded(ctx, func(ctx context.Context) error { return m.outwaitScrubs(ctx, m.plannedTime/2) }); err != nil {
			return err
		}
		if err := m.expose(ctx, agentapi.Copying); err != nil {
			return err
		}
	}
	for _, step := range []agentapi.Step{agentapi.Copying, agentapi.CatchingUp} {
		if err := m.work(ctx, step); err != nil {
			return err
		}
	}
	// A scrub that ran across the switch would erase the originals before they are compared.
	return m.guarded(ctx, func(ctx context.Context) error { return m.outwaitScrubs(ctx, scrubSlack) })
}

// awaitTurn waits for as long as the hand-overs before it keep ending.
func (m *move) awaitTurn(ctx context.Context) error {
	var ahead agentapi.Handover
	for since := time.Now(); time.Since(since) < 2*m.timeLimit()+time.Minute; {
		err := insist(ctx, func() error {
			service, err := m.unwatched()
			if err != nil {
				return err
			}
			state, err := service.Handovers(ctx)
			if err != nil {
				return err
			}
			if err := m.checkStillWanted(state); err != nil {
				return err
			}
			if state.Record != nil && state.Record.Node != ahead.Node {
				ahead, since = *state.Record, time.Now()
			}
			if state.Record == nil {
				_, state, err = m.hold(ctx)
			}
			if err == nil && state.Record != nil {
				m.release(ctx) // One that is abandoned is for tidy.
				return errLockLost
			}
			return err
		})
		if !errors.Is(err, errLockLost) {
			return err
		}
		if err := agent.Pause(ctx, busyInterval); err != nil {
			return err
		}
	}
	return fmt.Errorf("the hand-over of %s before it does not end", ahead.Host)
}

// begin fixes the ring that the hand-over is about, and writes the record.
func (m *move) begin(ctx context.Context) error {
	service, state, err := m.hold(ctx)
	if err != nil {
		return err
	}
	m.plannedTime = m.timeToSwitch(state)
	if m.ringVersion, err = service.RingVersion(ctx); err != nil {
		return err
	}
	entries, err := service.Ring(ctx)
	if err != nil {
		return err
	}
	members := addressesOf(entries)
	m.record.Peers = slices.DeleteFunc(slices.Clone(members), func(member string) bool { return member == m.record.Node })
	if listed := len(members) > len(m.record.Peers); len(m.record.Peers) == 0 || listed != (m.change.direction == agentapi.Leave) {
		return errRingChanged
	}
	timeouts, err := handover.Survey(ctx, members)
	if errors.Is(err, handover.ErrTooOld) {
		return hopeless{err}
	} else if err != nil {
		return err
	}
	if err := m.write(ctx, service, m.record); err != nil {
		return err
	}
	sinceJoin, err := service.SinceLastJoin(ctx, entries)
	slices.Sort(timeouts)
	m.scrubsDue, m.firstTimeout = nil, timeouts[0]
	for _, timeout := range timeouts {
		m.scrubsDue = append(m.scrubsDue, time.Now().Add(timeout-sinceJoin))
	}
	return err
}

// outwaitScrubs lets the scrubs pass that are under way, or due within the horizon.
func (m *move) outwaitScrubs(ctx context.Context, horizon time.Duration) error {
	last := time.Now().Add(horizon)
	for _, due := range m.scrubsDue {
		if due.Before(last) {
			if err := agent.Pause(ctx, time.Until(due)+scrubSlack); err != nil {
				return err
			}
		}
	}
	return handover.AwaitScrubbers(ctx, append(slices.Clone(m.record.Peers), m.addressOf("127.0.0.1")))
}

// expose makes sure that the record asks for a purge, before there is anything to purge.
func (m *move) expose(ctx context.Context, step agentapi.Step) error {
	m.enter(step)
	record := m.record
	record.Exposed = true
	err := insist(ctx, func() error { return m.confirm(ctx, record) })
	m.record.Exposed = m.record.Exposed || err == nil
	return err
}

func (m *move) switchAndVerify(ctx context.Context) error {
	if err := m.expose(ctx, agentapi.Switching); err != nil {
		return err
	}
	switched := time.Now()
	if err := m.change.switchRing(ctx); err != nil {
		return err
	}
	m.switched = true
	m.ringVersion++
	if err := m.work(ctx, agentapi.Verifying); err != nil {
		return err
	}
	window := time.Since(switched)
	m.record.WindowMillis = window.Milliseconds()

	// A join's sources drop their originals one session timeout from now, and then every copy would look stale.
	joining := m.change.direction == agentapi.Join
	if recheckEnds := max(window, clientLag) + 2*window; !joining || recheckEnds < m.firstTimeout-scrubSlack {
		m.enter(agentapi.Rechecking)
		if err := m.guarded(ctx, func(ctx context.Context) error { return agent.Pause(ctx, clientLag-window) }); err != nil {
			return err
		}
		if err := m.work(ctx, agentapi.Rechecking); err != nil {
			return err
		}
	}
	if joining {
		return m.work(ctx, agentapi.Scrubbing)
	}
	return nil
}

func (m *move) work(ctx context.Context, step agentapi.Step) error {
	m.enter(step)
	job := handover.Job{
		Handover: m.record, Local: m.addressOf("127.0.0.1"), Dir: m.dir,
		BytesPerSecond: m.migration.BytesPerSecond, Spread: min(evictionSpread, m.plannedTime/4),
	}
	return m.guarded(ctx, func(ctx context.Context) error { return handover.Spawn(ctx, m.Worker, job, m.show) })
}

// guarded runs work for as long as the hand-over stands. It does not wait for ZooKeeper to start it.
func (m *move) guarded(ctx context.Context, work func(context.Context) error) error {
	working, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	record := m.record
	var guard sync.WaitGroup
	guard.Go(func() {
		for {
			// A call that was cut off might still take effect later, so the end of the work cuts none off.
			if err := insist(working, func() error { return m.confirm(ctx, record) }); err != nil {
				abort(err)
			}
			if agent.Pause(working, busyInterval) != nil {
				return
			}
		}
	})
	err := work(working)
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	abort(nil)
	guard.Wait()
	return err
}

// confirm checks the lock, the ring and the wish, and brings the record up to the step.
func (m *move) confirm(ctx context.Context, record agentapi.Handover) error {
	service, state, err := m.hold(ctx)
	if err != nil {
		return err
	}
	if err := m.checkStillWanted(state); err != nil && !m.switched {
		return err
	}
	version, err := service.RingVersion(ctx)
	switch {
	case err != nil:
		return err
	case version > m.ringVersion: // Just after the switch, this member may still show the version before.
		return errRingChanged
	case m.recorded != record.Step:
		return m.write(ctx, service, record)
	}
	return nil
}
