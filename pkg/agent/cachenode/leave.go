package cachenode

import (
	"context"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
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
		if err := r.changeRing(ctx, agentapi.Leave, r.delist); err != nil {
			r.log.Warn("Could not leave the ring before stopping", "error", err)
		} else {
			r.drain(ctx)
		}
	}
	r.server.Stop(stopTimeout)
}

// drain waits for clients to hang up, as they do once they see the new ring. The server does not wait.
func (r *run) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	r.stopWatching()
	r.reserve.drop()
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
