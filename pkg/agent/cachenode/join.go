package cachenode

import (
	"context"
	"errors"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// firstEnsemble returns where the server is to start: in the ring, or in one of its own if it is to be filled first.
func (n *node) firstEnsemble(ctx context.Context) zookeeper.Address {
	ensemble := n.Ensemble
	if n.staged = false; ensemble.Chroot != "" || n.wantedMigration(ctx) == nil {
		return ensemble
	}
	service, err := n.unwatched()
	if err == nil {
		var chroot string
		if chroot, err = service.Stage(ctx, n.addressOf(n.Host)); err == nil {
			n.staged, ensemble.Chroot = true, chroot
			return ensemble
		}
	}
	n.log.Warn("Joining without keys, since the server cannot be staged", "error", err)
	return ensemble
}

// unstage leaves the server paused and pointed at the real ring, like one that has fallen out of it.
func (r *run) unstage(ctx context.Context, paused bool) error {
	r.report.Enter(agentapi.Staging)
	switch {
	case paused && !r.redirected:
		return errors.New("the server lost its session while it was staged")
	case paused:
		r.staged = false
		return r.rejoin(ctx)
	case !r.redirected:
		if err := r.conn.SetEnsemble(ctx, r.Ensemble.String()); err != nil {
			return err
		}
		r.redirected = true
	}
	service, err := r.unwatched()
	if err == nil {
		err = service.Unstage(ctx, r.addressOf(r.Host))
	}
	r.report.Obstruct(err)
	return nil
}

// rejoin puts a paused server into the ring.
func (r *run) rejoin(ctx context.Context) error {
	err := r.prepareToJoin(ctx)
	if errors.Is(err, errEvicted) {
		return err
	}
	if r.report.Obstruct(err); err != nil {
		return nil
	}
	// While it was out, clients changed its keys on other nodes.
	if err := r.conn.Flush(ctx); err != nil {
		return err
	}
	return r.changeRing(ctx, change{direction: agentapi.Join, switchRing: r.enterRing, plainly: r.enterRing})
}

func (r *run) enterRing(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	if err := r.conn.Rejoin(ctx); err != nil {
		return err
	}
	r.inRing, r.ringStale = true, true
	return nil
}

// dropCopies empties a server whose hand-over has failed, or else ends it.
func (r *run) dropCopies(ctx context.Context) {
	r.disconnect() // A call that was cut off may have closed it.
	if r.connect(ctx) != nil || r.conn.Flush(ctx) != nil {
		r.server.Kill()
	}
}
