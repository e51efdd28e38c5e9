package handover

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// ErrTooOld means that a server cannot list its keys.
var ErrTooOld = errors.New("the server has no \"scan key\" command, which came with ARCUS 1.13.4")

var errHasKeys = errors.New("the server has keys")

// AllEmpty reports whether every node is known to hold nothing.
func AllEmpty(ctx context.Context, nodes []string) bool {
	return onServers(ctx, nodes, func(ctx context.Context, conn *arcus.Bulk) error {
		stats, err := conn.Stats(ctx)
		switch items := stats.Int("curr_items"); {
		case err != nil || items == 0:
			return err
		case items > 1:
			return errHasKeys
		}
		// The server's heartbeat is an item too, but no scan shows it.
		return conn.Scan(func(batch []arcus.Key) error {
			if len(batch) > 0 {
				return errHasKeys
			}
			return nil
		})
	}) == nil
}

// Survey checks that each node can take part. It returns their session timeouts: that long after it has seen a node
// join, each scrubs by itself.
func Survey(ctx context.Context, nodes []string) (timeouts []time.Duration, err error) {
	var mu sync.Mutex
	err = onServers(ctx, nodes, func(ctx context.Context, conn *arcus.Bulk) error {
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

// Scrub makes each node drop the keys that it does not own.
func Scrub(ctx context.Context, nodes []string) error {
	return onServers(ctx, nodes, func(ctx context.Context, conn *arcus.Bulk) error { return conn.ScrubStale(ctx) })
}

// AwaitScrubbers waits until no node is scrubbing.
func AwaitScrubbers(ctx context.Context, nodes []string) error {
	return onServers(ctx, nodes, func(ctx context.Context, conn *arcus.Bulk) error { return conn.AwaitScrubber(ctx) })
}

func onServers(ctx context.Context, nodes []string, work func(context.Context, *arcus.Bulk) error) error {
	return onEach(ctx, nodes, func(ctx context.Context, node string) error {
		conn, err := arcus.DialBulk(ctx, node)
		if err != nil {
			return err
		}
		return work(ctx, conn)
	})
}
