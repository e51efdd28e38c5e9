package kube

import (
	"os"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Step is a change that a user makes, and the wait for its effect.
type Step struct {
	Name string
	Do   func()
}

// Play takes each step and then calls check. An operator with stale reads is then started again from before the step,
// and has to come back to the same state: caughtUp waits until it has.
func (d *Disturbed) Play(in *Namespace, steps []Step, caughtUp func(), check func(step string)) {
	for _, step := range steps {
		rewind := func() {}
		if d.Stale != nil {
			rewind = d.Stale.Mark(in)
		}
		step.Do()
		if check(step.Name); d.Stale != nil {
			rewind()
			d.Kill()
			caughtUp()
			check(step.Name)
		}
	}
}

// AwaitState waits until a state is the wanted one.
func (n *Namespace) AwaitState(want, step string, state func(require.TestingT) string) {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) { assert.Equal(c, want, state(c), "after %s", step) })
}

// WalkSeed chooses the random walks. It is 0 unless WALK_SEED says otherwise.
func WalkSeed() uint64 {
	seed, _ := strconv.ParseUint(os.Getenv("WALK_SEED"), 10, 64)
	return seed
}
