package cachenode

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

const scrubTimeout = time.Minute

// errAwaitingPromotion is no obstacle: it ends by itself.
var errAwaitingPromotion = errors.New("a slave is about to be promoted")

// group is what ZooKeeper lists of a node's replication group, without the node itself.
type group struct {
	hasMaster bool
	slaves    []registry.Entry
}

func (n *node) replicated() bool { return n.SyncTime > 0 }

func (n *node) readGroup(ctx context.Context) (g group, err error) {
	service, err := n.service()
	if err != nil {
		return g, err
	}
	ring, err := service.Ring(ctx)
	for _, entry := range ring {
		switch {
		case entry.Group() != n.group || entry.Address() == n.address():
		case entry.Role() == agentapi.Master:
			g.hasMaster = true
		default:
			g.slaves = append(g.slaves, entry)
		}
	}
	return g, err
}

// prepareToReplicate keeps an empty server from standing for master against a slave that has the data.
func (n *node) prepareToReplicate(ctx context.Context, since time.Time) error {
	service, err := n.unwatched()
	if err != nil {
		return err
	}
	if n.group, err = service.GroupOf(ctx, n.addressOf(n.Host)); err != nil {
		return err
	}
	if err := service.ClearGroup(ctx, n.group, n.address()); err != nil {
		return err
	}
	g, err := n.readGroup(ctx)
	if err == nil && !g.hasMaster && len(g.slaves) > 0 && time.Since(since) < n.Patience {
		return errAwaitingPromotion
	}
	// The mapping gives the server its replication address by name.
	return cmp.Or(err, agent.CheckOwnName(ctx, n.Host, n.IPs))
}

// phaseAs returns the phase of a listed server. A slave that has held the data keeps it through changes of role.
func (r *run) phaseAs(role agentapi.Role) agentapi.Phase {
	if r.listedAt.IsZero() {
		r.listedAt = time.Now()
	}
	if r.hasData = r.hasData || role != agentapi.Slave || time.Since(r.listedAt) >= r.SyncTime; !r.hasData {
		return agentapi.Syncing
	}
	return agentapi.Joined
}

// leaveGroup hands a master's role on, and leaves it to the server to delist itself when it is stopped.
func (r *run) leaveGroup(ctx context.Context) {
	g, err := r.readGroup(ctx)
	switch {
	case err != nil || g.hasMaster:
	case len(g.slaves) == 0:
		r.scrubSurvivors(ctx)
	default:
		r.awaitSyncedSlave(ctx)
		if err := r.switchOver(ctx); err != nil {
			r.log.Warn("Stopping as the master, after which a slave is promoted", "cause", err)
		}
	}
}

// scrubSurvivors makes the other nodes drop their old values of this group's keys, which would be read
// again once it is gone.
func (r *run) scrubSurvivors(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, scrubTimeout)
	defer cancel()
	members, err := r.members(ctx)
	if err != nil {
		r.log.Warn("Could not find the other nodes to scrub them", "error", err)
	}
	var scrubs sync.WaitGroup
	for _, member := range members {
		if member != r.address() {
			scrubs.Go(func() {
				if err := r.servers().Scrub(ctx, []string{member}); err != nil {
					r.log.Warn("Could not scrub a node", "error", err)
				}
			})
		}
	}
	scrubs.Wait()
}

// noteSlaves remembers since when each slave has been listed. A server that starts again has a new session.
func (r *run) noteSlaves(ctx context.Context) error {
	g, err := r.readGroup(ctx)
	service, serviceErr := r.unwatched()
	if err = cmp.Or(err, serviceErr); err != nil {
		return err
	}
	slaves := map[int64]time.Time{}
	for _, slave := range g.slaves {
		session, err := service.SessionOf(ctx, slave)
		if err != nil {
			return err
		}
		slaves[session] = cmp.Or(r.slavesSince[session], time.Now())
	}
	r.slavesSince = slaves
	return nil
}

// awaitSyncedSlave covers a deletion of the pod, which neither the operator nor a disruption budget can hold back.
func (r *run) awaitSyncedSlave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, r.SyncTime)
	defer cancel()
	for r.noteSlaves(ctx) == nil && len(r.slavesSince) > 0 {
		synced := func(since time.Time) bool { return time.Since(since) >= r.SyncTime }
		if slices.ContainsFunc(slices.Collect(maps.Values(r.slavesSince)), synced) || agent.Pause(ctx, busyInterval) != nil {
			return
		}
	}
}

// switchOver goes by ZooKeeper, since the server's replies to the command are not documented.
func (r *run) switchOver(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	r.disconnect() // A check that was cut off may have closed it.
	if err := r.connect(ctx); err != nil {
		return err
	}
	if refusal, refused := errors.AsType[*arcus.ReplyError](r.conn.SwitchOver(ctx)); refused {
		return refusal
	}
	for {
		if g, err := r.readGroup(ctx); err == nil && g.hasMaster {
			// Clients that are yet to hear of it are sent on by the server, as long as it runs.
			return agent.Pause(ctx, steadyInterval)
		}
		if agent.Pause(ctx, busyInterval) != nil {
			return errors.New("ZooKeeper shows no new master after the switchover")
		}
	}
}
