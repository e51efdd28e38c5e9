package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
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
	conn, err := arcus.DialBulk(ctx, w.route(node))
	if err != nil {
		return err
	}
	// A server that cannot scan took no part, and has only been given the address of one that did.
	if canScan, err := conn.CanScan(ctx); !canScan {
		return err
	}
	writer := conn.Writer()
	return conn.Scan(func(batch []arcus.Key) error {
		moving := slices.DeleteFunc(names(batch), func(key string) bool { return !w.moves(key) })
		return w.deleteAll(writer, moving, func(p *agentapi.Progress) *agentapi.Tally { return &p.Invalidated })
	})
}

func (w *Worker) deleteAll(writer *arcus.Writer, keys []string, tally func(*agentapi.Progress) *agentapi.Tally) error {
	for _, key := range keys {
		if !arcus.Addressable(key) {
			continue
		}
		err := writer.Delete(key, func(existed bool) {
			if existed {
				w.note(func(p *agentapi.Progress) { tally(p).Count(int64(len(key))) })
			}
		})
		if err != nil {
			return err
		}
	}
	return writer.Settle()
}
