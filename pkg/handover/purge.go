package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// purge deletes the moving keys, since nobody knows any more which of them are right. A node that fails holds up no other.
func (w *Worker) purge(ctx context.Context) error {
	var mu sync.Mutex
	var failures error
	err := onEach(ctx, w.job.ToPurge, func(ctx context.Context, node string) error {
		if err := w.purgeNode(ctx, node); err != nil {
			mu.Lock()
			defer mu.Unlock()
			failures = errors.Join(failures, fmt.Errorf("node %s: %w", node, err))
			return nil
		}
		w.note(func(p *agentapi.Progress) { p.Purged = slices.Concat(p.Purged, []string{node}) })
		return nil
	})
	return errors.Join(err, failures)
}

func (w *Worker) purgeNode(ctx context.Context, node string) error {
	conn, err := w.dialer.DialBulk(ctx, w.route(node))
	if err != nil {
		return err
	}
	// A server that cannot scan took no part, and has only been given the address of one that did.
	if canScan, err := conn.CanScan(ctx); !canScan {
		return err
	}
	_, err = conn.DeleteWhere(ctx, func(key string) bool {
		moves := w.moves(key)
		if moves {
			w.note(func(p *agentapi.Progress) { p.Invalidated.Count(int64(len(key))) })
		}
		return moves
	})
	return err
}
