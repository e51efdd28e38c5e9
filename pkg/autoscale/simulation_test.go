package autoscale

import (
	"container/list"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
	itemsPerNode = 200
	day          = 24 * time.Hour
)

// demand is what clients ask of the cache at one time.
type demand struct {
	keys      int
	perSecond float64
	cores     float64
}

// simulation is an LRU cache whose clients store what they miss, and whose keys survive a change of size.
type simulation struct {
	random *rand.Rand
	order  list.List
	places map[int]*list.Element
	total  agentapi.Figures
	nodes  int32
	// sizes holds each size in turn.
	sizes []int32
}

func (s *simulation) serve(d demand, seconds float64) {
	noise := func() float64 { return 0.8 + 0.4*s.random.Float64() }
	for range int(d.perSecond * seconds * noise()) {
		key := s.random.IntN(d.keys)
		if s.total.Commands++; s.places[key] != nil {
			s.order.MoveToFront(s.places[key])
			continue
		}
		s.total.Commands++
		s.places[key] = s.order.PushFront(key)
		for s.order.Len() > int(s.nodes)*itemsPerNode*95/100 {
			evicted, _ := s.order.Remove(s.order.Back()).(int)
			delete(s.places, evicted)
			s.total.Evictions++
		}
	}
	s.total.CPUSeconds += d.cores * seconds * noise()
}

// sample has one node count for all, which makes no difference to a sum.
func (s *simulation) sample(at time.Time) Sample {
	nodes := map[string]agentapi.Figures{}
	for node := range s.nodes {
		var figures agentapi.Figures
		if node == 0 {
			figures = s.total
			figures.Items, figures.Bytes = int64(s.order.Len()), int64(s.order.Len())<<10
		}
		figures.MaxBytes, figures.MaxConnections = itemsPerNode<<10, 1
		nodes[fmt.Sprint(node)] = figures
	}
	return Sample{at, nodes}
}

func simulate(seed uint64, length time.Duration, demandAt func(*rand.Rand, time.Duration) demand) []int32 {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 7)), places: map[int]*list.Element{}, nodes: 3, sizes: []int32{3}}
	var history History
	for elapsed, step := time.Duration(0), defaults.Interval(); elapsed < length; elapsed += step {
		s.serve(demandAt(s.random, elapsed), step.Seconds())
		history.Add(s.sample(time.Unix(0, 0).Add(elapsed)), defaults)
		if next := defaults.Bound(history.Decide(defaults, s.nodes).Nodes); next != s.nodes {
			s.nodes, s.sizes = next, append(s.sizes, next)
		}
	}
	return s.sizes
}

func reversals(sizes []int32) (count int) {
	for i := 2; i < len(sizes); i++ {
		if sizes[i] > sizes[i-1] != (sizes[i-1] > sizes[i-2]) {
			count++
		}
	}
	return count
}

func TestASteadyLoadFindsOneSize(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		steady := demand{keys: 50 + random.IntN(2500), perSecond: 5, cores: 4 * random.Float64()}
		sizes := simulate(seed, 8*time.Hour, func(*rand.Rand, time.Duration) demand { return steady })
		// A step up can overshoot, since evictions do not tell how much is missing.
		assert.LessOrEqual(t, reversals(sizes), 1, "seed %d: %v", seed, sizes)
		enough := max(float64(steady.keys)/itemsPerNode, steady.cores/defaults.CPU)
		assert.InDelta(t, 1.2*enough, sizes[len(sizes)-1], 0.45*enough+1, "seed %d: %+v", seed, steady)
	}
}

func TestAFullCacheWithAnEndlessTrickleNeitherGrowsNorShrinks(t *testing.T) {
	sizes := simulate(1, day, func(random *rand.Rand, elapsed time.Duration) demand {
		switch {
		case elapsed < time.Minute:
			return demand{keys: 570, perSecond: 200}
		case random.IntN(20) == 0:
			return demand{keys: math.MaxInt32, perSecond: 1}
		}
		return demand{keys: 300, perSecond: 5}
	})
	assert.Equal(t, []int32{3}, sizes)
}

func TestSpikesDoNotCauseFlapping(t *testing.T) {
	for seed := range uint64(10) {
		var spikeEnd time.Duration
		spikeKeys := 400 + 300*int(seed%2)
		sizes := simulate(seed, 12*time.Hour, func(random *rand.Rand, elapsed time.Duration) demand {
			if elapsed > spikeEnd+3*time.Minute && random.IntN(30) == 0 {
				spikeEnd = elapsed + time.Duration(15+random.IntN(60))*time.Second
			}
			if elapsed < spikeEnd {
				return demand{keys: spikeKeys, perSecond: 50, cores: 8}
			}
			return demand{keys: 400, perSecond: 20, cores: 1.4}
		})
		if spikeKeys == 400 {
			assert.Equal(t, []int32{3}, sizes, "seed %d", seed)
		} else {
			assert.Equal(t, []int32{3, 5}, sizes, "seed %d: the keys of the spikes come back, and are worth keeping", seed)
		}
	}
}

func TestADailyLoadGoesUpAndDownOnceADay(t *testing.T) {
	const days = 3
	for seed := range uint64(4) {
		sizes := simulate(seed, days*day, func(_ *rand.Rand, elapsed time.Duration) demand {
			level := (1 - math.Cos(2*math.Pi*float64(elapsed)/float64(day))) / 2
			return demand{keys: 100 + int(1500*level), perSecond: 0.1 + 4*level*level, cores: 0.2 + float64(seed)*2*level}
		})
		assert.LessOrEqual(t, reversals(sizes), 2*days, "seed %d: %v", seed, sizes)
		assert.GreaterOrEqual(t, slices.Max(sizes), int32(8), "seed %d", seed)
		assert.LessOrEqual(t, sizes[len(sizes)-1], int32(3), "seed %d: %v", seed, sizes)
	}
}
