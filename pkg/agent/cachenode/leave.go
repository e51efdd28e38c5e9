package cachenode

import (
	"context"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/handover"
)

const (
	scrubTimeout = time.Minute
	drainTimeout = 5 * time.Second
	stopTimeout  = 10 * time.Second
)

// leave takes the node out of the ring, lets clients finish, and stops the server. A step that fails is
// skipped: the pod is going either way.
func (r *run) leave(ctx context.Context) {
	r.report.Enter(agentapi.Leaving)
	if r.replicated() {
		r.leaveGroup(ctx)
	} else if r.inRing {
		err := r.changeRing(ctx, change{direction: agentapi.Leave, switchRing: r.delist, plainly: func(ctx context.Context) error {
			r.scrubSurvivors(ctx)
			return r.delist(ctx)
		}})
		if err != nil {
			r.log.Warn("Could not leave the ring before stopping", "error", err)
		} else {
			r.drain(ctx)
		}
	}
	r.server.Stop(stopTimeout)
}

// scrubSurvivors makes the other nodes drop their old values of this node's keys, which would be read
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
		if member != r.addressOf(r.ip) {
			scrubs.Go(func() {
				if err := handover.Scrub(ctx, []string{member}); err != nil {
					r.log.Warn("Could not scrub a node", "error", err)
				}
			})
		}
	}
	scrubs.Wait()
}

// drain waits for clients to hang up, as they do once they see the new ring. The server does not wait.
func (r *run) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	r.disconnect() // A check that was cut off may have closed it.
	if r.connect(ctx) != nil {
		return
	}
	for {
		if clients, err := r.conn.OtherConnections(ctx); err != nil || clients == 0 {
			return
		}
		if agent.Pause(ctx, busyInterval) != nil {
			return
		}
	}
}
