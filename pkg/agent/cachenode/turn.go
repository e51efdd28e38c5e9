package cachenode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/handover"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

const (
	// An election or a restart of one ZooKeeper member is no reason to give up. Much longer, and the lock expires.
	outagePatience = 8 * time.Second
	// What a worker sent before it ended may still be on its way.
	inFlightGrace = 500 * time.Millisecond
	// A claim that does not exist cannot be watched.
	tidyInterval = 30 * time.Second
)

// hopeless marks an error that trying again does not cure.
type hopeless struct{ error }

var (
	errLockLost    = hopeless{errors.New("its lock was lost")}
	errRingChanged = hopeless{errors.New("another node joined or left meanwhile")}
	errWithdrawn   = hopeless{errors.New("migration was switched off, or the whole cluster is stopping")}
)

// turn is a hold on the lock of the service, and on the record that it protects.
type turn struct {
	*node
	record agentapi.Handover
	// recorded is the step that ZooKeeper has, if the record is this turn's.
	recorded agentapi.Step
}

func (n *node) newTurn() *turn {
	return &turn{node: n, record: agentapi.Handover{ID: rand.Text()}}
}

// hold returns a service on which the lock is held, and on whose record nobody else has written.
func (t *turn) hold(ctx context.Context) (service registry.Service, state registry.Handovers, err error) {
	if service, err = t.unwatched(); err != nil {
		return service, state, err
	}
	held, err := service.TryLock(ctx, t.record.ID)
	if err == nil {
		state, err = service.Handovers(ctx)
	}
	if err == nil && (!held || t.recorded != "" && (state.Record == nil || state.Record.ID != t.record.ID)) {
		err = errLockLost
	}
	return service, state, err
}

func (t *turn) write(ctx context.Context, service registry.Service, record agentapi.Handover) error {
	err := service.WriteRecord(ctx, record)
	if err == nil {
		t.recorded = record.Step
	}
	return err
}

// conclude removes the record. Then its hand-over is over for everybody.
func (t *turn) conclude(ctx context.Context) error {
	return insist(ctx, func() error {
		service, _, err := t.hold(ctx)
		if err == nil {
			err = service.ReportOutcome(ctx, t.record)
		}
		if err == nil {
			err = service.RemoveRecord(ctx)
		}
		return err
	})
}

// release leaves a lock that it cannot remove to expire.
func (t *turn) release(ctx context.Context) {
	if service, err := t.unwatched(); err == nil {
		_ = service.Unlock(ctx, t.record.ID)
	}
}

// purge deletes the moving keys on those nodes of the hand-over that clients can reach and that may still hold some.
func (t *turn) purge(ctx context.Context) error {
	if !t.record.Exposed {
		return nil
	}
	if err := agent.Pause(ctx, inFlightGrace); err != nil {
		return err
	}
	job := handover.Job{Handover: t.record, ToPurge: slices.Clone(t.record.Peers)}
	job.Step = agentapi.Purging
	if t.record.Direction == agentapi.Join {
		job.ToPurge = append(job.ToPurge, t.record.Node)
	}
	ring, unknown := t.members(ctx)
	job.ToPurge = slices.DeleteFunc(job.ToPurge, func(node string) bool {
		return slices.Contains(t.record.Purged, node) || unknown == nil && !slices.Contains(ring, node)
	})
	return handover.Spawn(ctx, t.Worker, job, func(progress agentapi.Progress) { t.record.Progress = progress })
}

// tidy cleans up after the hand-overs that others abandon, until ctx ends.
func (n *node) tidy(ctx context.Context) {
	for ctx.Err() == nil {
		interval := tidyInterval
		if err := n.mopUp(ctx); err != nil {
			interval = steadyInterval
		}
		select {
		case <-n.handoversChanged:
		case <-time.After(interval):
		case <-ctx.Done():
		}
	}
}

func (n *node) mopUp(ctx context.Context) error {
	service, err := n.unwatched()
	if err != nil {
		return nil //nolint:nilerr // The next session wakes us.
	}
	service.Session = service.Session.Watching("tidy", func() { signal(n.handoversChanged) })
	state, err := service.Handovers(ctx)
	if err != nil {
		return err
	}
	if n.migrating.Store(state.Migration != nil); state.Record == nil || state.Locked {
		return nil
	}
	t := n.newTurn()
	defer t.release(context.WithoutCancel(ctx))
	if service, state, err = t.hold(ctx); err != nil || state.Record == nil {
		return err
	}

	id := t.record.ID
	t.record = *state.Record
	if t.record.Failure == "" {
		t.record.Failure = fmt.Sprintf("its agent stopped or lost ZooKeeper at the step %s", t.record.Step)
	}
	t.record.ID, t.record.Step = id, agentapi.Purging
	n.log.Warn("Cleaning up after an abandoned hand-over", "handover", t.record)
	if err := t.write(ctx, service, t.record); err != nil {
		return err
	}
	if err := t.purge(ctx); err != nil {
		n.log.Warn("Could not purge every node", "error", err)
		if service, _, holdErr := t.hold(ctx); holdErr == nil {
			_ = t.write(ctx, service, t.record) // It only spares the purged nodes another pass.
		}
		return errors.Join(err, agent.Pause(ctx, steadyInterval))
	}
	return t.conclude(ctx)
}

// insist tries again through a short outage.
func insist(ctx context.Context, try func() error) error {
	for start := time.Now(); ; {
		err := try()
		if _, final := errors.AsType[hopeless](err); err == nil || final || time.Since(start) > outagePatience {
			return err
		}
		if err := agent.Pause(ctx, busyInterval); err != nil {
			return err
		}
	}
}
