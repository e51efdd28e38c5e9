//go:build integration

package replication

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
)

var (
	faultCount = flag.Int("faults", 20, "how many faults the chaos test causes")
	chaosSeed  = flag.Uint64("seed", 1, "the seed of its faults and its clients")
)

const (
	// The faults are shared out among caches that run side by side, because they mostly wait.
	mostCaches     = 8
	faultsPerCache = 5
)

// fault is one kind. Each may strike a member that another has already struck.
type fault struct {
	name string
	// It lasts between these numbers of seconds, which lie on both sides of the leases and timeouts that matter.
	shortest, longest float64
	cause             func(r *chaos, victim, peer *member) (heal func())
}

var faults = []fault{
	{"kill the server", 0, 0, func(_ *chaos, m, _ *member) func() { return killServer(m) }},
	{"kill the container", 0, 3, func(_ *chaos, m, _ *member) func() { m.Kill(); return m.Start }},
	{"replace the pod", 0, 3, func(_ *chaos, m, _ *member) func() { return replacePod(m) }},
	{"lose the node", 1, 6, func(_ *chaos, m, _ *member) func() {
		m.LoseNode()
		return m.ReplacePod
	}},
	{"terminate", 1, 7, func(_ *chaos, m, _ *member) func() { m.Terminate(); return m.ReplacePod }},
	{"freeze the server", 0.5, 7, func(_ *chaos, m, _ *member) func() { return m.FreezeServer() }},
	{"freeze the container", 0.5, 8, func(_ *chaos, m, _ *member) func() { return m.Freeze() }},
	{"stall what it sends to a peer", 0.5, 7, func(_ *chaos, m, peer *member) func() { return m.StallTo(peer) }},
	{"stall what a peer sends to it", 0.5, 7, func(_ *chaos, m, peer *member) func() { return peer.StallTo(m) }},
	{"part it from a peer", 0.5, 7, func(_ *chaos, m, peer *member) func() { return m.PartFrom(peer) }},
	{"cut it off", 2, 9, func(_ *chaos, m, _ *member) func() { return m.CutOff() }},
	{"reject its connections", 0.5, 5, func(_ *chaos, m, _ *member) func() { return m.Reject() }},
	{"part it from ZooKeeper for a session", 11, 13, func(_ *chaos, m, _ *member) func() { return m.PartFromZooKeeper() }},
	{"stall ZooKeeper's answers", 1, 8, func(_ *chaos, m, _ *member) func() { return m.DeafenToZooKeeper() }},
	{"restart ZooKeeper", 0, 5, func(r *chaos, _, _ *member) func() { return r.stopZooKeeper() }},
	{"switch over", 0, 0, func(r *chaos, m, _ *member) func() {
		master := cmp.Or(m.group.likelyMaster(), m)
		r.switchovers.Go(func() { _, _ = master.SwitchOver(5 * time.Second) }) // Any answer is fair amid other faults.
		return all()
	}},
}

// deal returns so many faults, in which each kind comes up before any does again.
func deal(random *rand.Rand, faults []fault, count int) (dealt []fault) {
	for len(dealt) < count {
		for _, i := range random.Perm(len(faults)) {
			dealt = append(dealt, faults[i])
		}
	}
	return dealt[:count]
}

func TestClientsNeverReadAnOldValueAmidOverlappingFaults(t *testing.T) {
	t.Parallel()
	caches := min(max(*faultCount/faultsPerCache, 2), mostCaches)
	dealt := deal(rand.New(rand.NewPCG(*chaosSeed, 0)), faults, *faultCount)
	for i := range caches {
		size, share := 2+i%2, dealt[i*len(dealt)/caches:(i+1)*len(dealt)/caches]
		t.Run(fmt.Sprintf("cache %d of %d members", i, size), func(t *testing.T) {
			t.Parallel()
			c, g := startGroup(t, layout{size: size, relayed: true, ownZooKeeper: true, serverFlags: []string{"-t", "1"}})
			seed := *chaosSeed*mostCaches + uint64(i)
			clients := newWorkload(c, seed)
			clients.Follow(0, false)
			clients.Follow(0, true)
			clients.Follow(4*time.Second, true)
			for _, m := range g.Members {
				clients.Pester(m)
			}

			run := &chaos{cache: c, random: rand.New(rand.NewPCG(seed, 1<<32)), origin: clients.origin}
			clients.AwaitWrites(5 * busyKeys)
			for left := share; len(left) > 0; {
				burst := min(2+run.random.IntN(3), len(left))
				run.overlap(left[:burst])
				left = left[burst:]
				c.AwaitWhole()
				clients.AwaitWrites(3 * busyKeys)
			}
			ops := clients.Finish()
			assertNone(t, history.Check(ops))
			assertBusy(t, ops, len(share))
		})
	}
}

// assertBusy makes sure that the checker had something to check.
func assertBusy(t *testing.T, ops []history.Op, faults int) {
	hits, writes, nodes, unknown := map[string]int{}, map[string]int{}, map[string]bool{}, 0
	for _, op := range ops {
		switch {
		case op.Outcome == history.Done && op.Action == history.Read:
			hits[kindOf(op.Key)]++
			nodes[op.Node] = true
		case op.Outcome == history.Done:
			writes[kindOf(op.Key)]++
		case op.Outcome == history.Unknown && op.Action != history.Read:
			unknown++
		}
	}
	t.Logf("%d faults, %d requests, %d writes in doubt\nhits: %v\nacknowledged writes: %v", faults, len(ops), unknown, hits, writes)
	for _, kind := range kinds {
		assert.Greater(t, hits[kind], 3*faults, "hits of %s", kind)
		assert.Greater(t, writes[kind], 2*faults, "acknowledged writes of %s", kind)
	}
	assert.Greater(t, len(nodes), 1, "members that have served hits")
}

// chaos causes the faults of one cache.
type chaos struct {
	cache          *cache
	random         *rand.Rand
	origin         time.Time
	switchovers    sync.WaitGroup
	zookeeperStops int
	// from and to are the numbers of groups of the move under way, if any.
	from, to int
}

func (r *chaos) seconds(from, to float64) time.Duration {
	return time.Duration((from + (to-from)*r.random.Float64()) * float64(time.Second))
}

// overlap begins each fault while the group is still dealing with the one before, and returns when all have healed.
func (r *chaos) overlap(burst []fault) {
	type event struct {
		at time.Duration
		do func()
	}
	var events []event
	var at time.Duration
	for _, f := range burst {
		var heal func()
		lasts := r.seconds(f.shortest, f.longest)
		events = append(events, event{at, func() { heal = r.strike(f, lasts) }}, event{at + lasts, func() { heal() }})
		at += r.seconds(0, max(min(lasts.Seconds(), 4), 0.3))
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	began := time.Now()
	for _, e := range events {
		time.Sleep(time.Until(began.Add(e.at)))
		e.do()
	}
	r.switchovers.Wait()
	for _, m := range r.cache.Members() {
		m.Start() // An agent gives up on a server that is killed again and again, and leaves it to the kubelet.
	}
}

// likelyMaster asks nobody, since members may be frozen. It is nil if the ring names none, or a pod that is gone.
func (g *group) likelyMaster() *member { return g.at(g.Listing().master) }

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// strike prefers the master of the moment, and wastes no fault on a member that is down while another runs.
func (r *chaos) strike(f fault, lasts time.Duration) (heal func()) {
	g := pick(r.random, r.cache.Groups)
	victim, master := pick(r.random, g.Members), g.likelyMaster()
	if r.random.IntN(2) == 0 && master != nil {
		victim = master
	}
	if i := slices.IndexFunc(g.Members, (*member).Running); i >= 0 && !victim.Running() {
		victim = g.Members[i]
	}
	peers := g.Others(victim)
	if strangers := g.Strangers(); len(strangers) > 0 && (len(peers) == 0 || r.random.IntN(2) == 0) {
		peers = strangers
	}
	peer := pick(r.random, peers)
	g.cache.t.Logf("%7.3f s, for %.1f s: %s: %s (peer %s, master %s)", time.Since(r.origin).Seconds(), lasts.Seconds(), f.name, victim, peer, master)
	return f.cause(r, victim, peer)
}

func (r *chaos) stopZooKeeper() (heal func()) {
	c := r.cache
	r.zookeeperStops++
	c.ZooKeeper.Stop()
	return func() {
		if r.zookeeperStops--; r.zookeeperStops == 0 {
			c.ZooKeeper.Start(c.t)
		}
	}
}
