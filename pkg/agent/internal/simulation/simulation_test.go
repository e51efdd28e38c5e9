package simulation

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

var (
	runs      = flag.Uint64("runs", 3000, "how many seeds to try")
	firstSeed = flag.Uint64("seed", 1, "the first of them")
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	// Nodes come and go, and faults strike, for this long. Then everything has to settle within timeToSettle.
	busyTime     = 40 * time.Second
	timeToSettle = 10 * time.Minute
	// Clients only write the keys below this, so that the others show what is kept.
	writtenKeys = keyCount - 2
)

// scenario is one run. A calm one only scales, and is held to more.
type scenario struct {
	*world
	calm, migrating bool
	loaded          bool
}

func newScenario(seed uint64, f flaw, trace func(string)) *scenario {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), now: start, flaw: f, trace: trace}
	s := &scenario{world: w, calm: seed%5 == 0, migrating: w.chance(0.65)}
	w.zk.position.Created, w.zk.log = 1, purgelog.Log{ID: 1, Ring: purgelog.Position{Created: 1}}
	if s.migrating {
		w.zk.migration = &agentapi.Migration{TimeLimitSeconds: 600}
	}
	var addresses []string
	for i := range nodeCount {
		n := &node{world: w, address: string(rune('A' + i)), wanted: i == 0 || w.chance(0.5)}
		n.foreign, n.old = !s.calm && i > 0 && w.chance(0.08), !s.calm && w.chance(0.05)
		w.nodes, addresses = append(w.nodes, n), append(addresses, n.address)
		w.after(w.upTo(time.Second), n.start)
	}
	for key := range keyCount {
		w.preference[key] = slices.Clone(addresses)
		w.random.Shuffle(nodeCount, func(i, j int) {
			w.preference[key][i], w.preference[key][j] = w.preference[key][j], w.preference[key][i]
		})
	}
	const setUp = 10 * time.Second
	w.clientsSince = start.Add(setUp)
	w.after(setUp, s.begin)
	return s
}

func (s *scenario) begin() {
	for key := range keyCount {
		if owner := s.owner(key, s.zk.nodes...); owner != "" {
			s.latest[key] = 1
			s.node(owner).values[key] = value{version: 1}
		}
	}
	s.loaded = true
	for range 200 {
		s.after(s.upTo(busyTime+20*time.Second), func() { s.write(s.random.IntN(writtenKeys)) })
	}
	// Faults come in bursts around a change of size, so that they meet each other and each step of a hand-over.
	for range 1 + s.random.IntN(5) {
		at, scaled := s.upTo(busyTime), s.nodes[1+s.random.IntN(nodeCount-1)]
		s.after(at, scaled.scale)
		for range s.random.IntN(4) {
			if !s.calm {
				s.after(at+s.upTo(8*time.Second), func() { s.strike(scaled) })
			}
		}
	}
	if !s.calm && s.chance(0.5) {
		s.failureRate = 0.03 * s.random.Float64()
		s.after(busyTime, func() { s.failureRate = 0 })
	}
}

func (s *scenario) strike(favourite *node) {
	victim, fault := favourite, faults[s.random.IntN(len(faults))]
	if s.chance(0.5) {
		victim = s.nodes[s.random.IntN(nodeCount)]
	}
	s.note("FAULT %s: %s", victim.address, fault.name)
	fault.cause(victim)
}

func (s *scenario) play() error {
	for end := start.Add(busyTime + timeToSettle); s.step() && s.now.Before(end); {
		if err := s.checkValues(); err != nil {
			return err
		}
		if s.now.Sub(start) > 2*busyTime && s.unsettled() == nil {
			return s.checkKept()
		}
	}
	return fmt.Errorf("the run does not end: %w", s.unsettled())
}

// ready is the operator's verdict, as far as hand-overs and purges go.
func (w *world) ready() bool {
	return w.zk.record == nil && w.zk.log.Advance(w.ringSince(w.zk.log), nil).Settled()
}

// checkValues holds the ring to its rule: no member has an old value unless the cache says that it is not Ready.
// Without faults, clients can read one only between the switch of a hand-over and the end of its recheck.
func (s *scenario) checkValues() error {
	for _, n := range s.nodes {
		for key := 0; n.server != nil && !n.paused && key < keyCount; key++ {
			v := n.values[key]
			switch {
			case v.version == 0 || v.version == s.latest[key] || v.overtaken:
			case s.ready() && !s.hasPods():
				n.values[key] = value{} // A ring without any pod is left to ARCUS's own scrub.
			case s.ready():
				return fmt.Errorf("node %s has version %d of key %d, not %d, and no purge is on record", n.address, v.version, key, s.latest[key])
			case s.calm && s.owner(key, s.zk.nodes...) == n.address && !s.isComparing():
				return fmt.Errorf("without any fault, version %d of key %d can be read from node %s", v.version, key, n.address)
			}
		}
	}
	return nil
}

func (w *world) isComparing() bool {
	return w.zk.record != nil && slices.Contains([]agentapi.Step{agentapi.Switching, agentapi.Verifying, agentapi.Rechecking}, w.zk.record.Step)
}

func (w *world) unsettled() error {
	for _, n := range w.nodes {
		listed := w.zk.entryOf(n) != 0
		// A foreign server that has fallen out stays paused.
		if !n.foreign && (listed != n.wanted || (n.agent != nil) != n.wanted || listed && (n.agent.busy || n.agent.stopping || n.server == nil)) {
			return fmt.Errorf("node %s is not where it should be", n.address)
		}
	}
	if !w.ready() || w.zk.lock.id != "" {
		return errors.New("a hand-over or a purge is left")
	}
	return nil
}

func (s *scenario) checkKept() error {
	for key := writtenKeys; s.calm && s.migrating && key < keyCount; key++ {
		if s.node(s.owner(key, s.zk.nodes...)).values[key].version == 0 {
			return fmt.Errorf("without any fault, key %d was lost", key)
		}
	}
	return nil
}

func TestNoOldValueOutlivesAFault(t *testing.T) {
	var mu sync.Mutex
	var failed []uint64
	steps := map[agentapi.Step]int{}
	var workers sync.WaitGroup
	for worker, count := uint64(0), uint64(runtime.GOMAXPROCS(0)); worker < count; worker++ {
		workers.Go(func() {
			for seed := *firstSeed + worker; seed < *firstSeed+*runs; seed += count {
				s := newScenario(seed, "", nil)
				err := s.play()
				mu.Lock()
				if err != nil {
					failed = append(failed, seed)
				}
				for _, outcome := range s.zk.outcomes {
					steps[stepOfFailure(outcome)]++
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	t.Logf("%d runs; hand-overs by the step at which they were given up: %v", *runs, steps)
	if slices.Sort(failed); len(failed) > 0 {
		explained := newScenario(failed[0], "", func(line string) { t.Log(line) })
		require.NoError(t, explained.play(), "repeat it with -runs 1 -seed %d; all that fail: %v", failed[0], failed)
	}
	if *runs >= 1000 {
		assert.Len(t, steps, 7, "hand-overs should succeed, and fail at each step")
	}
}

func stepOfFailure(outcome agentapi.Handover) agentapi.Step {
	_, rest, failed := strings.Cut(outcome.Failure, "at the step ")
	if step, _, _ := strings.Cut(rest, ":"); failed && step != string(agentapi.Scrubbing) {
		return agentapi.Step(step)
	}
	return "none"
}

func TestTheSimulationFindsEachFlaw(t *testing.T) {
	for _, f := range flaws {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(30000) {
				if err := newScenario(seed, f, nil).play(); err != nil {
					t.Logf("seed %d: %v", seed, err)
					require.NoError(t, newScenario(seed, "", nil).play(), "the seed is to fail through the flaw alone")
					return
				}
			}
			t.Error("no run found it")
		})
	}
}

func TestASeedFixesARun(t *testing.T) {
	var traces [2][]string
	for i := range traces {
		require.NoError(t, newScenario(7, "", func(line string) { traces[i] = append(traces[i], line) }).play())
	}
	assert.NotEmpty(t, traces[0])
	assert.Equal(t, traces[0], traces[1])
}
