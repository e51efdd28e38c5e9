package cachenode

import (
	"context"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

const (
	scrubTimeout = time.Minute
	drainTimeout = 5 * time.Second
	stopTimeout  = 10 * time.Second
)

// leave takes the node out of the ring, lets clients finish, and stops the server. A step that fails is
// skipped: the pod is going either way.
func (r *run) leave(ctx context.Context) {
	wasJoined := r.report.Status().Phase == agentapi.Joined
	r.report.Enter(agentapi.Leaving)
	if wasJoined {
		r.scrubSurvivors(ctx)
		if err := r.delist(ctx); err != nil {
			r.log.Warn("Could not leave the ring before stopping", "error", err)
		} else {
			r.drain(ctx)
		}
	}
	r.server.Stop(stopTimeout)
}

// scrubSurvivors makes the other nodes drop their old values of this node's keys, which are about to
// become theirs again.
func (r *run) scrubSurvivors(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, scrubTimeout)
	defer cancel()
	peers, err := r.peers(ctx)
	if err != nil {
		r.log.Warn("Could not find the other nodes to scrub them", "error", err)
	}
	var scrubs sync.WaitGroup
	for _, peer := range peers {
		scrubs.Go(func() {
			if err := scrub(ctx, peer); err != nil {
				r.log.Warn("Could not scrub a node", "node", peer, "error", err)
			}
		})
	}
	scrubs.Wait()
}

func (n *node) peers(ctx context.Context) ([]string, error) {
	service, err := n.service()
	if err != nil {
		return nil, err
	}
	ring, err := service.Ring(ctx)
	var peers []string
	for _, entry := range ring {
		if entry.Address() != n.addressOf(n.ip) {
			peers = append(peers, entry.Address())
		}
	}
	return peers, err
}

func scrub(ctx context.Context, address string) error {
	conn, err := arcus.Dial(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.ScrubStale(ctx)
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
		select {
		case <-time.After(busyInterval):
		case <-ctx.Done():
			return
		}
	}
}
