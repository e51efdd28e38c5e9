//go:build integration

package replication

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/history"
)

var moveCount = flag.Int("moves", 3, "how many moves the chaos test strikes, each with two or three faults")

// Each has up to twelve agents, whose leases need the processor in time.
const mostMovingCaches = 3

var moveFaults = slices.Concat(faults, []fault{
	{"cut its group off", 2, 9, func(_ *chaos, m, _ *member) func() { return m.group.CutOff() }},
	{"part it from the other groups", 0.5, 7, func(_ *chaos, m, _ *member) func() { return m.PartFrom(m.group.Strangers()...) }},
	{"reverse the move", 0.2, 4, func(r *chaos, _, _ *member) func() {
		r.askFor(r.from)
		return func() { r.askFor(r.to) }
	}},
})

func TestClientsNeverReadAnOldValueAmidFaultsInMoves(t *testing.T) {
	t.Parallel()
	caches, circuit := min(max(*moveCount/len(tour), 1), mostMovingCaches), append(slices.Clone(tour), 2)
	for i := range caches {
		size := []int{2, 3, 1}[i]
		t.Run(fmt.Sprint("groups of ", size), func(t *testing.T) {
			if caches > 1 {
				t.Parallel() // It would put a single cache, which takes longest, behind all other tests.
			}
			c := startCache(t, layout{groups: 2, size: size, relayed: true, ownZooKeeper: true, serverFlags: []string{"-t", "1"}})
			seed := *chaosSeed*mostMovingCaches + uint64(i)
			clients := newWorkload(c, seed)
			clients.Follow(0, true)
			clients.Follow(shortLag, true)
			clients.Follow(*lateness, true)
			clients.Pester(c.Groups[0].Members[0])
			clients.AwaitWrites(5 * busyKeys)

			run := &chaos{cache: c, random: rand.New(rand.NewPCG(seed, 1<<32)), origin: clients.origin}
			moves, struck := *moveCount/caches, 0
			dealt := deal(run.random, moveFaults, 3*moves)
			for move := range moves {
				burst := dealt[struck : struck+2+run.random.IntN(2)]
				struck += len(burst)
				run.strikeMove(circuit[move%len(circuit)], burst)
				clients.AwaitWrites(3 * busyKeys)
			}
			ops := clients.Finish()
			assertNone(t, history.Check(ops))
			assertBusy(t, ops, struck)
		})
	}
}

// strikeMove lets the first fault fall on the copying or on the switch, and sees the move to its end.
func (r *chaos) strikeMove(groups int, burst []fault) {
	c := r.cache
	znodes := c.Znodes()
	r.from, r.to = c.groups, groups
	c.BeginSlowMove(groups, 2*time.Second)
	moment := "its switch"
	if r.random.IntN(2) == 0 {
		c.WatchOwnership(znodes, c.hasReachedSwitch)
	} else {
		moment = "its copying"
		c.WatchOwnership(znodes, func(o agentapi.Ownership) bool { return int(o.To) == groups })
		time.Sleep(r.seconds(0, 1.5))
	}
	c.t.Logf("%7.3f s: the move from %d to %d groups is at %s", time.Since(r.origin).Seconds(), r.from, r.to, moment)
	r.overlap(burst)
	znodes.Close()
	r.askFor(groups)
	c.AwaitWhole()
	c.AwaitSettled()
	c.RemoveSpareGroups()
}

// askFor changes the layout, unless ZooKeeper is down.
func (r *chaos) askFor(groups int) {
	if r.zookeeperStops == 0 {
		r.cache.BeginMove(groups)
	}
}
