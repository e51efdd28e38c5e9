package autoscale

import (
	"math"
	"slices"
	"time"
)

const (
	shortestInterval = time.Second
	longestInterval  = 15 * time.Second
)

// Interval returns how often to take a sample.
func (p Policy) Interval() time.Duration {
	return min(max(min(p.Up, p.Down)/4, shortestInterval), longestInterval)
}

// Bound returns the nearest size that is allowed.
func (p Policy) Bound(nodes int32) int32 { return min(max(nodes, p.Min), p.Max) }

// History is an unbroken run of readings of one set of servers. The zero value is empty.
type History struct {
	first, last Sample
	readings    []reading
}

type reading struct {
	from, to time.Time
	load     Load
}

// Add starts anew if the sample does not follow on from the last.
func (h *History) Add(sample Sample, p Policy) {
	load, ok := Between(h.last, sample)
	// Any break may hide a move. What that has left behind is gone within the retention time, or else is evicted slowly enough.
	if ok && h.last.At.Sub(h.first.At) < p.Retention {
		load.Evictions = settledEvictions(h.first, h.last, sample)
	}
	if h.readings = append(h.readings, reading{h.last.At, sample.At, load}); !ok {
		h.first, h.readings = sample, nil
	}
	h.last = sample
	h.readings = slices.DeleteFunc(h.readings, func(r reading) bool { return sample.At.Sub(r.to) > max(p.Up, p.Down) })
}

// Decide returns the size on which a whole window agrees, without regard to the bounds. That is the least that any
// reading of the last p.Up asks for if it is more than there is, or the most of the last p.Down if it is less.
func (h *History) Decide(p Policy, nodes int32) Advice {
	if len(h.readings) == 0 || h.readings[0].load.Nodes != nodes {
		return Advice{Nodes: nodes}
	}
	for direction, window := range map[int32]time.Duration{+1: p.Up, -1: p.Down} {
		if advice, ok := h.agreement(p, window, nodes, direction); ok {
			return advice
		}
	}
	return Advice{Nodes: nodes}
}

// agreement returns the smallest step in a direction, if readings cover the window and each asks for one.
func (h *History) agreement(p Policy, window time.Duration, nodes, direction int32) (advice Advice, ok bool) {
	smallest := int32(math.MaxInt32)
	for _, r := range slices.Backward(h.readings) {
		next := p.Advise(r.load)
		step := direction * (next.Nodes - nodes)
		if step <= 0 {
			break
		}
		if step < smallest {
			smallest, advice = step, next
		}
		if h.last.At.Sub(r.from) >= window {
			return advice, true
		}
	}
	return Advice{}, false
}
