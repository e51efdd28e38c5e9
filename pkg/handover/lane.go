package handover

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// lane is the way of the keys of one source. It is driven by a single goroutine.
type lane struct {
	*Worker
	ctx     context.Context
	node    string
	source  *arcus.Bulk
	targets map[string]*arcus.Writer
	ledger  *ledger

	// lifetimeChanges is the source's count of them, before the lane read anything.
	lifetimeChanges int64
	keysPerRead     int
	// checked is when it began to compare the present batch.
	checked time.Time
	// newestCAS is the highest that the source has shown so far.
	newestCAS uint64
	// copies are those that have yet to be entered in the ledger, and failed the keys whose writes were refused.
	copies []entry
	failed []string
}

// onLanes runs work for each source, and replaces its ledger with what work entered.
func (w *Worker) onLanes(ctx context.Context, work func(*lane) error) error {
	return onEach(ctx, w.sources(), func(ctx context.Context, node string) (err error) {
		l := &lane{Worker: w, ctx: ctx, node: node, targets: map[string]*arcus.Writer{}}
		if l.source, err = w.dialer.DialBulk(ctx, w.route(node)); err != nil {
			return err
		}
		stats, err := l.source.Stats(ctx)
		if err != nil {
			return err
		}
		l.lifetimeChanges, l.keysPerRead = stats.Int("cmd_setattr"), keysPerRead(stats)
		if l.ledger, err = createLedger(l.ledgerFile(), l.lifetimeChanges); err != nil {
			return err
		}
		return l.ledger.finish(work(l))
	})
}

func (l *lane) ledgerFile() string {
	return filepath.Join(l.job.Dir, l.node)
}

// carries leaves out old values on a node that has not been their owner for a while.
func (l *lane) carries(key string) bool {
	return l.moves(key) && (l.job.Direction == agentapi.Leave || l.without.Owner(key) == l.node)
}

func (l *lane) targetOf(key string) (*arcus.Writer, error) {
	node := l.job.Node
	if l.job.Direction == agentapi.Leave {
		node = l.without.Owner(key)
	}
	if l.targets[node] == nil {
		conn, err := l.dialer.DialBulk(l.ctx, l.route(node))
		if err != nil {
			return nil, err
		}
		l.targets[node] = conn.Writer()
	}
	return l.targets[node], nil
}

// settle waits for the targets, removes whatever refused writes left there, and enters the copies.
func (l *lane) settle() error {
	for node, target := range l.targets {
		if err := target.Settle(); err != nil {
			return fmt.Errorf("writing to %s: %w", node, err)
		}
	}
	if failed := l.failed; len(failed) > 0 {
		l.failed = nil
		return l.deleteCopies(failed)
	}
	err := l.ledger.add(batch{l.checked, l.copies})
	l.copies = l.copies[:0]
	return err
}

func (l *lane) deleteCopies(keys []string) error {
	for _, key := range keys {
		target, err := l.targetOf(key)
		if err == nil {
			err = target.Delete(key, func(bool) {})
		}
		if err != nil {
			return err
		}
	}
	return l.settle()
}

func names(keys []arcus.Key) []string {
	all := make([]string, len(keys))
	for i, key := range keys {
		all[i] = key.Name
	}
	return all
}

func splitByKind[T any](items []T, kindOf func(T) arcus.Kind) (values, collections []T) {
	for _, item := range items {
		if kindOf(item) == arcus.KeyValue {
			values = append(values, item)
		} else {
			collections = append(collections, item)
		}
	}
	return values, collections
}
