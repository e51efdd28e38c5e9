//go:build integration

package replication

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const (
	// The keys are few, so that a member that has fallen behind soon holds an old value of each.
	busyKeys = 20
	// pace leaves the machine to the agents, whose leases run on real time.
	pace = 15 * time.Millisecond
	// impatience is shorter than most faults last, so that clients send new requests into them.
	impatience = 700 * time.Millisecond
)

// workload is clients that keep reading and changing a few items of each type.
type workload struct {
	*recorder
	cache *cache
	seed  uint64
	stops []func()
	// acknowledged counts the writes.
	acknowledged atomic.Int64
}

func newWorkload(c *cache, seed uint64) *workload {
	return &workload{recorder: newRecorder(c.t), cache: c, seed: seed}
}

// Follow adds a client that hears of the ring so much later. It writes to masters, and reads from them and perhaps from slaves.
func (w *workload) Follow(lag time.Duration, readsSlaves bool) {
	c := w.cache.NewClient(impatience)
	c.lag = lag
	w.run(c, func(op history.Op, random *rand.Rand) route {
		if op.Action == history.Read && readsSlaves && random.IntN(2) == 0 {
			return c.at(c.SlaveOf(op.Key))
		}
		return c.Ask
	})
}

// Pester adds a client that sends all to one member, whatever becomes of that. It is for a cache of one group.
func (w *workload) Pester(m *member) {
	c := w.cache.NewClient(impatience)
	w.run(c, func(history.Op, *rand.Rand) route { return c.at(m.Address()) })
}

func (w *workload) run(c *client, choose func(history.Op, *rand.Rand) route) {
	random, lastAdded := rand.New(rand.NewPCG(w.seed, uint64(len(w.stops)))), map[string]history.Token{}
	stop := traffic.Repeat(w.t, func(context.Context) {
		time.Sleep(pace)
		op := history.Op{Key: keyOf("busy", random.IntN(busyKeys)), Action: history.Read}
		switch dice := random.IntN(40); {
		case dice == 0:
			op.Action = history.Delete
		case dice < 6:
			op.Action = history.Begin
		case dice < 10 && kindOf(op.Key) == "bop" && lastAdded[op.Key] != 0:
			op.Action, op.Token = history.Remove, lastAdded[op.Key]
		case dice < 20:
			op.Action = history.Add
		}
		if op = w.Do(choose(op, random), op); op.Outcome == history.Done && op.Action != history.Read {
			w.acknowledged.Add(1)
		}
		if op.Action == history.Add {
			lastAdded[op.Key] = op.Token
		}
	})
	w.stops = append(w.stops, all(stop, c.HangUp))
}

// AwaitWrites waits until so many more have been acknowledged.
func (w *workload) AwaitWrites(count int64) {
	w.t.Helper()
	until := w.acknowledged.Load() + count
	rig.Await(w.t, func(t *assert.CollectT) {
		assert.GreaterOrEqual(t, w.acknowledged.Load(), until, "writes do not succeed")
	})
}

// Finish stops the clients, reads each key from its master once more, and returns the history.
func (w *workload) Finish() []history.Op {
	all(w.stops...)()
	reader := w.cache.NewClient(rig.Patience)
	defer reader.HangUp()
	for number := range busyKeys {
		rig.Await(w.t, func(t *assert.CollectT) {
			read := w.Do(reader.Ask, history.Op{Key: keyOf("busy", number), Action: history.Read})
			require.Contains(t, []history.Outcome{history.Done, history.Missing}, read.Outcome)
		})
	}
	return w.History()
}

// startWriters returns a workload whose history must show no loss.
func startWriters(c *cache) *workload {
	w := newWorkload(c, 1)
	w.Follow(0, false)
	w.Follow(0, false)
	w.AwaitWrites(2 * busyKeys)
	return w
}

// AssertNothingLost ends the workload, and checks the promise and that each acknowledged write has lasted.
func (w *workload) AssertNothingLost() {
	w.t.Helper()
	ops := w.Finish()
	assertNone(w.t, history.Check(ops))
	assertNone(w.t, history.Losses(ops))
}
