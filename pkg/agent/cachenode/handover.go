package cachenode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/handover"
)

// change is one way for the node to change the ring.
type change struct {
	direction agentapi.Direction
	// switchRing does it to a server that is ready for it. Plainly does it with no hand-over, from any state.
	switchRing, plainly func(context.Context) error
}

// move is one hand-over of this node.
type move struct {
	*turn
	run       *run
	change    change
	migration agentapi.Migration
	dir       string
	started   time.Time

	// plannedTime is timeToSwitch as it was when the hand-over got its turn.
	plannedTime time.Duration
	ringVersion int32
	// scrubsDue is when each node scrubs by itself, for the last join.
	scrubsDue    []time.Time
	firstTimeout time.Duration
	switched     bool
}

// changeRing hands keys over if that is asked for and possible, and else changes the ring plainly.
func (r *run) changeRing(ctx context.Context, c change) error {
	started := time.Now()
	migration := r.wantedMigration(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if migration == nil || r.report.Status().TooOldToMigrate {
		return c.plainly(ctx)
	}
	m := &move{turn: r.newTurn(), run: r, change: c, migration: *migration, started: started}
	m.record.Direction, m.record.Host, m.record.Node = c.direction, r.Host, r.addressOf(r.ip)
	if c.direction == agentapi.Join {
		r.report.Enter(agentapi.Staging)
	}
	// Neither a request to stop nor the server's death excuses the clean-up.
	lasting := context.WithoutCancel(ctx)
	defer r.report.Update(func(s *agentapi.Status) { s.Handover = nil })
	defer m.release(lasting)

	if err := m.attempt(ctx); err != nil {
		return m.giveUp(ctx, err)
	}
	r.log.Info("Handed over", "handover", m.record)
	if err := m.conclude(lasting); err != nil {
		r.log.Warn("Could not conclude the hand-over, so its keys will be purged", "error", err)
	}
	return nil
}

// wantedMigration returns nil unless migration is on and there may be keys to move.
func (n *node) wantedMigration(ctx context.Context) *agentapi.Migration {
	var migration *agentapi.Migration
	err := insist(ctx, func() error {
		service, err := n.unwatched()
		if err != nil && !n.migrating.Load() {
			return hopeless{err}
		} else if err != nil {
			return err
		}
		if err := service.Session.Sync(ctx); err != nil {
			return err
		}
		state, err := service.Handovers(ctx)
		migration = state.Migration
		return err
	})
	if err != nil || migration == nil {
		return nil
	}
	members, err := n.members(ctx)
	alone := !slices.ContainsFunc(members, func(member string) bool { return member != n.addressOf(n.ip) })
	if err != nil || alone || handover.AllEmpty(ctx, members) {
		return nil
	}
	return migration
}

func (m *move) attempt(ctx context.Context) (err error) {
	if m.dir, err = os.MkdirTemp(m.ScratchDir, "handover"); err != nil {
		return err
	}
	defer os.RemoveAll(m.dir)
	if err := m.prepare(ctx); err != nil {
		return err
	}
	// From here on only the server's death stops it.
	ctx, cancel := agent.Until(context.WithoutCancel(ctx), m.run.server)
	defer cancel()
	return m.switchAndVerify(ctx)
}

// giveUp leaves no old value behind, and changes the ring under the lock so as not to abort the next hand-over.
func (m *move) giveUp(ctx context.Context, cause error) (err error) {
	lasting := context.WithoutCancel(ctx)
	dead := false
	select {
	case <-m.run.server.Done():
		dead, cause = true, errors.New("its server died")
		_ = m.delist(lasting) // Tend tries again.
	default:
		if ctx.Err() != nil && !m.switched {
			cause = errors.New("its pod is stopping")
		}
	}
	m.record.Failure = fmt.Sprintf("at the step %s: %v", cmp.Or(m.record.Step, agentapi.Waiting), cause)
	m.log.Warn("Giving up the hand-over", "failure", m.record.Failure)
	m.enter(agentapi.Purging)
	if m.change.direction == agentapi.Join && !dead {
		m.run.dropCopies(lasting)
	}

	purgeErr := m.purge(lasting)
	if !m.switched && ctx.Err() == nil {
		if err = m.change.plainly(ctx); err == nil && m.change.direction == agentapi.Join {
			m.run.scrubSurvivors(ctx)
		}
	}
	service, _, holdErr := m.hold(lasting)
	switch {
	case m.recorded == "" && service.Session != nil:
		_ = service.ReportOutcome(lasting, m.record) // It is only news.
	case holdErr == nil && purgeErr != nil:
		m.log.Warn("Leaving the rest of the purge to whoever finds the record", "error", purgeErr)
		_ = m.write(lasting, service, m.record)
	case purgeErr == nil:
		_ = m.conclude(lasting) // Whoever finds the record purges again.
	}
	return err
}

// enter shows a step in the status. The record follows when it is next confirmed.
func (m *move) enter(step agentapi.Step) {
	m.record.Step = step
	m.show(m.record.Progress)
}

func (m *move) show(progress agentapi.Progress) {
	m.record.Progress = progress
	shown := m.record
	shown.Peers, shown.Purged = nil, nil
	m.report.Update(func(s *agentapi.Status) { s.Handover = &shown })
}
