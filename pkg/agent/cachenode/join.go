package cachenode

import (
	"context"
	"errors"
	"fmt"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// firstEnsemble returns where the server is to start: in the ring, or in one of its own if it is to be filled first.
func (n *node) firstEnsemble(ctx context.Context) (ensemble zookeeper.Address, err error) {
	ensemble = n.Ensemble
	if n.staged, err = n.mayBeFilled(ctx); !n.staged {
		return ensemble, err
	}
	service, err := n.unwatched()
	if err == nil {
		ensemble.Chroot, err = service.Stage(ctx, n.addressOf(n.Host))
	}
	return ensemble, err
}

// mayBeFilled reports whether migration is on and there may be keys to move.
func (n *node) mayBeFilled(ctx context.Context) (bool, error) {
	service, err := n.unwatched()
	if err != nil || n.Ensemble.Chroot != "" {
		return false, err
	}
	handovers, err := service.Handovers(ctx)
	if err != nil || handovers.Migration == nil {
		return false, err
	}
	members, err := n.members(ctx)
	return err == nil && !n.servers().AllEmpty(ctx, members), err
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
		if err := r.conn.SetEnsemble(ctx, r.ensembleForServer().String()); err != nil {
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
	err = r.changeRing(ctx, agentapi.Join, r.enterRing)
	if _, unreachable := errors.AsType[zooKeeperError](err); unreachable {
		r.report.Obstruct(err)
		return nil
	}
	return err
}

func (r *run) enterRing(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	if err := r.conn.Rejoin(ctx); err != nil {
		r.disconnect()
		return err
	}
	r.inRing, r.ringStale = true, true
	return nil
}

// dropKeys empties a server that is to join, or else ends it.
func (r *run) dropKeys(ctx context.Context) error {
	err := r.connect(ctx)
	if err == nil {
		err = r.conn.Flush(ctx)
	}
	if err != nil {
		r.server.KillBecause(fmt.Sprint("it could not be emptied before it joined: ", err))
		return err
	}
	r.reportLoss("it was out of the ring, because its ZooKeeper session had expired or its entry was deleted, " +
		"and clients may have changed them on other nodes meanwhile")
	return nil
}
