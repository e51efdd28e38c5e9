package member

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/front"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// These fit into what a pod's grace period has on top of the time to fill a slave.
const (
	fillLeeway     = 20 * time.Second
	partnerTimeout = 10 * time.Second
	drainTimeout   = 5 * time.Second
	purgeTimeout   = time.Minute
	purgesAtOnce   = 32
)

// Leave hands on the member's role, lets clients move away, and ends its life. A step that fails is skipped: the pod is going either way.
func (l *Life) Leave(ctx context.Context) {
	l.leaving.Store(true)
	l.Step(group.Leave{})
	retiring := l.isRetiring(ctx)
	state := l.stepBack(ctx, retiring)
	if state.Role == group.Slave {
		state = l.await(ctx, drainTimeout, func(s front.State) bool { return s.Clients == 0 })
	}
	last := state.Role == group.Master && len(state.Record.Slaves) == 0
	if retiring = last && l.isRetiring(ctx); retiring {
		l.purgeOthers(ctx)
	}
	l.Step(group.Stop{})
	if l.Wait(); last {
		if err := l.closeGroup(ctx, retiring); err != nil {
			l.Log.Warn("The group's entry stays in the ring until the operator or a new member replaces it", "error", err)
		}
	}
}

// stepBack waits until the member is off the ring, or has waited long enough for that. A slave may be made master meanwhile.
func (l *Life) stepBack(ctx context.Context, retiring bool) front.State {
	// hopeful is when it last had somebody to hand its role to, or to be taken off the ring by.
	hopeful := time.Now()
	return l.await(ctx, l.FillTime+fillLeeway, func(s front.State) bool {
		alone := s.Followers+len(s.Record.Slaves) == 0
		if s.Role == group.Master && !alone {
			hopeful = time.Now()
		}
		return s.Role == group.Outside || !s.Listed || alone && retiring || time.Since(hopeful) > partnerTimeout
	})
}

// await returns the last state, also if that is not yet the wanted one.
func (l *Life) await(ctx context.Context, timeout time.Duration, wanted func(front.State) bool) front.State {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		if state := l.State(); wanted(state) || agent.Pause(ctx, reportInterval) != nil {
			return state
		}
	}
}

// isRetiring reports whether the group is known to be on its way out of the ring.
func (l *Life) isRetiring(ctx context.Context) bool {
	session, err := l.Keeper.Session()
	if err != nil {
		return false
	}
	retiring, err := l.service(session).IsRetiring(ctx, l.group)
	return retiring && err == nil
}

// purgeOthers has the other groups drop their old values of this group's keys, which would be read again once it is gone.
func (l *Life) purgeOthers(ctx context.Context) {
	var ring []registry.Entry
	session, err := l.Keeper.Session()
	if err == nil {
		ring, err = l.service(session).Ring(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, purgeTimeout)
	defer cancel()
	var purges errgroup.Group
	purges.SetLimit(purgesAtOnce)
	for _, entry := range ring {
		if entry.Group() != l.group && !roster.IsVacancy(string(entry)) {
			purges.Go(func() error { return l.askToPurge(ctx, entry) })
		}
	}
	if err = errors.Join(err, purges.Wait()); err != nil {
		l.Log.Warn("Not every other node has dropped this group's keys", "error", err)
	}
}

func (l *Life) askToPurge(ctx context.Context, entry registry.Entry) error {
	ip, _, _ := net.SplitHostPort(entry.Address())
	conn, welcome, err := l.call(ctx, net.JoinHostPort(ip, strconv.Itoa(l.MirrorPort)), mirror.Hello{Member: l.self, Purge: true}, purgeTimeout)
	if err == nil {
		err = conn.Close()
	}
	if welcome.Failure != "" {
		err = errors.New(welcome.Failure)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", entry.Host(), err)
	}
	return nil
}

// closeGroup follows the end of the last member, so that no client reads from it after another has written elsewhere.
func (l *Life) closeGroup(ctx context.Context, retiring bool) error {
	session, err := l.Keeper.Session()
	if err != nil {
		return err
	}
	stored, err := l.roster(session).Read(ctx)
	switch record := parseRecord(stored.Record); {
	case err != nil || record.Master.Life != l.self.Life || len(record.Slaves) > 0:
		return err
	case retiring:
		return l.roster(session).Dissolve(ctx, stored)
	}
	return l.roster(session).Disband(ctx, stored)
}
