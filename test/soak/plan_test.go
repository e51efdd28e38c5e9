//go:build e2e

package soak

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	minNodes, maxNodes = 2, 4
	// Any number of pods up to six divides this, so the pick below it is always the last pod: the joiner or the leaver.
	picks = 60
)

// change is what a round does to the cache's spec.
type change string

const (
	noChange  change = "none"
	scaleUp   change = "scale up"
	scaleDown change = "scale down"
	update    change = "update"
)

// strike is one fault of a round.
type strike struct {
	fault
	// at counts from the start of the round. length is 0 for a fault that does not last.
	at, length time.Duration
	// pick chooses among the victims that there are by then.
	pick int
}

// plan is all that a round does. It follows from the seed alone.
type plan struct {
	change change
	// nodes is the size after the change.
	nodes   int32
	strikes []strike
}

func drawPlan(random *rand.Rand, nodes int32, faultsLeft int) plan {
	p, strikes, within := plan{change: noChange, nodes: nodes}, []int{0, 1, 1, 2, 2}[random.IntN(5)], 6*time.Second
	switch dice := random.IntN(12); {
	case dice == 0:
		p.change, within = update, 30*time.Second
	case dice > 6:
		strikes++
	case nodes == minNodes || nodes < maxNodes && dice%2 == 0:
		p.change, p.nodes = scaleUp, nodes+1
	default:
		p.change, p.nodes = scaleDown, nodes-1
	}

	for len(p.strikes) < min(strikes, faultsLeft) {
		next := strike{fault: drawFault(random), at: time.Duration(random.Int64N(int64(within))).Round(100 * time.Millisecond), pick: random.IntN(picks)}
		if p.change != noChange && random.IntN(2) == 0 {
			next.pick = picks - 1
		}
		if next.longest > 0 {
			next.length = time.Duration(2+random.IntN(next.longest-1)) * time.Second
		}
		// There is only one leader and one API server to strike.
		if next.target < ensemble && p.hits(next.target) {
			continue
		}
		p.strikes = append(p.strikes, next)
	}
	slices.SortStableFunc(p.strikes, func(a, b strike) int { return cmp.Compare(a.at, b.at) })
	// Victims are found through the API server, so it goes last.
	if i := slices.IndexFunc(p.strikes, func(s strike) bool { return s.target == apiServer }); i >= 0 {
		last := p.strikes[i]
		last.at = p.strikes[len(p.strikes)-1].at
		p.strikes = append(slices.Delete(p.strikes, i, i+1), last)
	}
	return p
}

func drawFault(random *rand.Rand) fault {
	var urn []fault
	for _, f := range faults {
		urn = append(urn, slices.Repeat([]fault{f}, f.weight)...)
	}
	return urn[random.IntN(len(urn))]
}

func (p plan) hits(t target) bool {
	return slices.ContainsFunc(p.strikes, func(s strike) bool { return s.target == t })
}

// worstHit names the target that is closest to the keys.
func (p plan) worstHit() string {
	switch {
	case p.hits(cacheNodes):
		return "cache"
	case p.hits(ensemble):
		return "ZooKeeper"
	case len(p.strikes) > 0:
		return "operator or API"
	}
	return "none"
}

func (p plan) String() string {
	parts := []string{fmt.Sprintf("change: %s, %d nodes", p.change, p.nodes)}
	for _, s := range p.strikes {
		part := fmt.Sprintf("at %s %s", s.at, s.name)
		if s.length > 0 {
			part += " for " + s.length.String()
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
