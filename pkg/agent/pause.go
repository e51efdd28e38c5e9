package agent

import (
	"context"
	"time"
)

// Pause waits, and fails if ctx ends first.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
