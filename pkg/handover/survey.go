package handover

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// ErrTooOld means that a server cannot list its keys.
var ErrTooOld = errors.New("the server has no \"scan key\" command, which came with ARCUS 1.13.4")

var errHasKeys = errors.New("the server has keys")

// Servers asks several nodes at once.
type Servers struct{ Dialer arcus.Dialer }

// AllEmpty reports whether every node is known to hold nothing.
func (s Servers) AllEmpty(ctx context.Context, nodes []string) bool {
	return onServers(ctx, s.Dialer, nodes, func(ctx context.Context, conn *arcus.Bulk) error {
		if empty, err := conn.IsEmpty(ctx); err != nil || empty {
			return err
		}
		return errHasKeys
	}) == nil
}

// Survey checks that each node can take part. It returns their session timeouts: that long after it has seen a node
// join, each scrubs by itself.
func (s Servers) Survey(ctx context.Context, nodes []string) (timeouts []time.Duration, err error) {
	var mu sync.Mutex
	err = onServers(ctx, s.Dialer, nodes, func(ctx context.Context, conn *arcus.Bulk) error {
		if canScan, err := conn.CanScan(ctx); err != nil {
			return err
		} else if !canScan {
			return ErrTooOld
		}
		timeout, err := conn.SessionTimeout(ctx)
		mu.Lock()
		defer mu.Unlock()
		timeouts = append(timeouts, timeout)
		return err
	})
	return timeouts, err
}

// Scrub makes each node drop the keys that it does not own, by the last ring that it has seen.
func (s Servers) Scrub(ctx context.Context, nodes []string) error {
	return onServers(ctx, s.Dialer, nodes, func(ctx context.Context, conn *arcus.Bulk) error { return conn.ScrubStale(ctx) })
}

// AnyScrubbing reports whether a scrub is under way on one of the nodes.
func (s Servers) AnyScrubbing(ctx context.Context, nodes []string) (bool, error) {
	var found atomic.Bool
	err := onServers(ctx, s.Dialer, nodes, func(ctx context.Context, conn *arcus.Bulk) error {
		scrubbing, err := conn.Scrubbing(ctx)
		found.CompareAndSwap(false, scrubbing)
		return err
	})
	return found.Load(), err
}

// AllEmpty is that of the zero Servers.
func AllEmpty(ctx context.Context, nodes []string) bool { return Servers{}.AllEmpty(ctx, nodes) }

// Survey is that of the zero Servers.
func Survey(ctx context.Context, nodes []string) (timeouts []time.Duration, err error) {
	return Servers{}.Survey(ctx, nodes)
}

// Scrub is that of the zero Servers.
func Scrub(ctx context.Context, nodes []string) error { return Servers{}.Scrub(ctx, nodes) }

// AwaitScrubbers waits until no node is scrubbing.
func AwaitScrubbers(ctx context.Context, nodes []string) error {
	return onServers(ctx, arcus.Dialer{}, nodes, func(ctx context.Context, conn *arcus.Bulk) error { return conn.AwaitScrubber(ctx) })
}

func onServers(ctx context.Context, dialer arcus.Dialer, nodes []string, work func(context.Context, *arcus.Bulk) error) error {
	return onEach(ctx, nodes, func(ctx context.Context, node string) error {
		conn, err := dialer.DialBulk(ctx, node)
		if err != nil {
			return err
		}
		return work(ctx, conn)
	})
}
