package router

import (
	"context"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Changes of the ring are told at once. Only a list that does not exist yet cannot be watched.
const ringInterval = time.Second

// followRing leaves the last ring in use while ZooKeeper is away.
func (r *Router) followRing(ctx context.Context) {
	changed := make(chan struct{}, 1)
	wake := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	reader := ringReader{keeper: r.config.Ensemble.Keep(ctx, wake), code: r.config.ServiceCode, changed: wake}
	var current []registry.Entry
	for {
		entries, err := reader.read(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil && !slices.Equal(entries, current) {
			current = entries
			r.relay.SetRing(entries)
			r.config.Log.Info("The ring has changed", "entries", entries)
		}
		r.noteFailure(&r.report.RingFailure, "The ring cannot be read, so the last one stays in use", err)
		r.update(func() { r.hasRing = r.hasRing || err == nil })
		select {
		case <-changed:
		case <-time.After(ringInterval):
		case <-ctx.Done():
		}
	}
}

type ringReader struct {
	keeper  *zookeeper.Keeper
	code    string
	changed func()
	// synced is the last session whose server is known to have caught up. A new one could show an older ring than the one in use.
	synced *zookeeper.Session
}

func (r *ringReader) read(ctx context.Context) ([]registry.Entry, error) {
	session, err := r.keeper.Session()
	if err == nil && session != r.synced {
		err = session.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.synced = session
	service, err := registry.Discover(ctx, session.Watching("router", r.changed), r.code)
	if err != nil {
		return nil, err
	}
	return service.Ring(ctx)
}
