//go:build integration

package replication

import (
	"context"
	"fmt"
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
	// pace is the pause between a client's requests.
	pace time.Duration
	// patient clients wait as long as a test does, and stay connected to all members.
	patient bool
	stops   []func()
	// acknowledged counts the writes.
	acknowledged atomic.Int64
}

func newWorkload(c *cache, seed uint64) *workload {
	return &workload{recorder: newRecorder(c.t), cache: c, seed: seed, pace: pace}
}

// newLightWorkload is for a cache of several groups, where more agents run and a request may pass through four of them.
func newLightWorkload(c *cache) *workload {
	w := newWorkload(c, 1)
	w.pace = 2 * pace
	return w
}

func (w *workload) newClient(lag time.Duration) *client {
	c := w.cache.NewClient(impatience)
	if c.lag, c.eager = lag, w.patient; w.patient {
		c.patience = rig.Patience
	}
	return c
}

// Follow adds a client that hears of the ring so much later. It writes to masters, and reads from them and perhaps from slaves.
func (w *workload) Follow(lag time.Duration, readsSlaves bool) {
	c := w.newClient(lag)
	w.run(c, func(op history.Op, random *rand.Rand) route {
		if op.Action == history.Read && readsSlaves && random.IntN(2) == 0 {
			return c.at(c.SlaveOf(op.Key))
		}
		return c.Ask
	})
}

// Pester adds a client that sends all to one member, whatever becomes of that.
func (w *workload) Pester(m *member) {
	c := w.newClient(0)
	w.run(c, func(history.Op, *rand.Rand) route { return c.at(m.Address()) })
}

// Accumulate adds a client that keeps making new items, which nobody reads before the end.
func (w *workload) Accumulate(lag time.Duration) {
	c, use, number := w.newClient(lag), fmt.Sprint("fresh", len(w.stops), "-"), 0
	stop := traffic.Repeat(w.t, func(context.Context) {
		time.Sleep(4 * w.pace)
		w.Do(c.Ask, history.Op{Key: keyOf(use, number), Action: history.Begin})
		w.Do(c.Ask, history.Op{Key: keyOf(use, number), Action: history.Add})
		number++
	})
	w.stops = append(w.stops, all(stop, c.HangUp))
}

func (w *workload) run(c *client, choose func(history.Op, *rand.Rand) route) {
	random, lastAdded := rand.New(rand.NewPCG(w.seed, uint64(len(w.stops)))), map[string]history.Token{}
	stop := traffic.Repeat(w.t, func(context.Context) {
		time.Sleep(w.pace)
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

// KeepWriting waits for so long, and fails if writes stop succeeding.
func (w *workload) KeepWriting(duration time.Duration) {
	w.t.Helper()
	for began := time.Now(); time.Since(began) < duration; {
		w.AwaitWrites(busyKeys / 4)
	}
	w.AwaitWrites(busyKeys / 4)
}

// Finish stops the clients, reads each key from its master once more, and returns the history.
func (w *workload) Finish() []history.Op {
	all(w.stops...)()
	reader := w.cache.NewClient(rig.Patience)
	defer reader.HangUp()
	unread := map[string]bool{}
	for _, op := range w.History() {
		unread[op.Key] = true
	}
	rig.Await(w.t, func(t *assert.CollectT) {
		for key := range unread {
			read := w.Do(reader.Ask, history.Op{Key: key, Action: history.Read})
			require.Contains(t, []history.Outcome{history.Done, history.Missing}, read.Outcome)
			delete(unread, key)
		}
	})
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

// shortLag is how late a client is that a test has to wait for.
const shortLag = time.Second

// startMixedClients returns a workload of prompt and late clients, which read slaves too and never give a request up.
func startMixedClients(c *cache) *workload {
	w := newLightWorkload(c)
	w.patient = true
	w.Follow(0, true)
	w.Follow(shortLag, true)
	w.Accumulate(0)
	w.Accumulate(shortLag)
	w.AwaitWrites(busyKeys)
	return w
}

// AssertNothingLost ends the workload, and checks the promise and that each acknowledged write has lasted.
func (w *workload) AssertNothingLost() {
	w.t.Helper()
	ops := w.Finish()
	assertNone(w.t, history.Check(ops))
	assertNone(w.t, history.Losses(ops))
}
