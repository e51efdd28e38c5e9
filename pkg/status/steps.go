package status

import (
	"context"
	"errors"
)

var (
	// ErrRetry ends a pass that has learned nothing to report, because what it read is about to change.
	ErrRetry = errors.New("the observed state is changing")
	// ErrFinalized ends a pass over a resource that is no longer ours to report on.
	ErrFinalized = errors.New("finalized")
)

// Steps are what a pass does, in order.
type Steps []func(context.Context) error

// Run stops at the first error.
func (s Steps) Run(ctx context.Context) error {
	for _, step := range s {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}
