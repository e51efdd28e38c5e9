package member

import (
	"context"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/front"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

const purgeRetryDelay = time.Second

// purger runs one group.Purge at a time. Only the front's goroutine starts one.
type purger struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// startPurge lets the one before stop first, since that may delete keys that are to be kept now.
func (l *Life) startPurge(ctx context.Context, purge group.Purge) {
	before := l.purger
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	l.purger = purger{cancel, done}
	go func() {
		defer close(done)
		defer cancel()
		if before.cancel != nil {
			before.cancel()
			<-before.done
		}
		for {
			err := l.purge(ctx, purge.Keep)
			if ctx.Err() != nil {
				return
			}
			if l.troubles.note(&l.troubles.purging, err); err == nil {
				l.Purged(purge.Ticket)
				return
			}
			l.Log.Warn("Could not delete the keys of other groups", "error", err)
			_ = agent.Pause(ctx, purgeRetryDelay)
		}
	}()
}

func (l *Life) purge(ctx context.Context, keep group.Share) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn, err := l.Server.DialBulk(ctx, l.Socket)
	if err != nil {
		return err
	}
	placement, writer := front.NewPlacement(keep, l.number), conn.Writer()
	if err := conn.FlushReserved(ctx); err != nil {
		return err
	}
	// Keys come through the front, so a command can name each of them.
	return conn.Scan(func(batch []arcus.Key) error {
		for _, key := range batch {
			if _, owned := placement.Route([]byte(key.Name)); owned {
				continue
			}
			if err := writer.Delete(key.Name, func(bool) {}); err != nil {
				return err
			}
		}
		return writer.Settle()
	})
}
