package arcus

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const scrubPollInterval = 20 * time.Millisecond

// SetMemlimit changes the memory for items, in MB. The server refuses less than 1.1 times what it has taken.
func (c *Conn) SetMemlimit(ctx context.Context, megabytes int32) error {
	return c.expect(ctx, fmt.Sprintf("config memlimit %d", megabytes), "END")
}

// SetMaxConnections changes the connection limit. The server refuses one that open connections would exceed.
func (c *Conn) SetMaxConnections(ctx context.Context, connections int32) error {
	return c.expect(ctx, fmt.Sprintf("config maxconns %d", connections), "END")
}

// PauseOnExpiry makes the server pause, not exit, when its ZooKeeper session expires.
func (c *Conn) PauseOnExpiry(ctx context.Context) error {
	return c.expect(ctx, "config zkfailstop off", "END")
}

// Flush drops every item.
func (c *Conn) Flush(ctx context.Context) error {
	return c.expect(ctx, "flush_all", "OK")
}

// SetEnsemble changes where the server will rejoin. That drops the chroot that it started with, and it takes no other.
// A paused server refuses.
func (c *Conn) SetEnsemble(ctx context.Context, address string) error {
	return c.expect(ctx, "zkensemble set "+address, "OK")
}

// Rejoin puts a paused server back into the ring, with whatever items it holds.
func (c *Conn) Rejoin(ctx context.Context) error {
	return c.expect(ctx, "zkensemble rejoin", "Successfully rejoined")
}

// ScrubStale deletes the keys that the server holds but does not own, and waits until they are gone.
// A paused server may count none as its own.
func (c *Conn) ScrubStale(ctx context.Context) error {
	for {
		err := c.expect(ctx, "scrub stale", "OK")
		// A scrub that is under way may have begun on an older ring, so ours has to follow it.
		refusal, refused := errors.AsType[*ReplyError](err)
		busy := refused && refusal.Reply == "BUSY"
		if err != nil && !busy {
			return err
		}
		if err := c.AwaitScrubber(ctx); err != nil || !busy {
			return err
		}
	}
}

// Scrubbing reports whether a scrub is under way.
func (c *Conn) Scrubbing(ctx context.Context) (bool, error) {
	stats, err := c.stats(ctx, "stats scrub")
	return stats["scrubber:status"] == "running", err
}

// AwaitScrubber waits until no scrub is under way.
func (c *Conn) AwaitScrubber(ctx context.Context) error {
	for {
		if scrubbing, err := c.Scrubbing(ctx); err != nil || !scrubbing {
			return err
		}
		select {
		case <-time.After(scrubPollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
