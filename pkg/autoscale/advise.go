package autoscale

import (
	"fmt"
	"math"
	"time"
)

// Policy is what the user asks for. Targets and the tolerance are shares of 1.
type Policy struct {
	Min, Max  int32
	Retention time.Duration
	// Connections is 0 if they do not count.
	Memory, CPU, Connections, Tolerance float64
	CoresPerNode                        float64
	// SharedCores is 0 unless clients reach each server through one thread of its agent. Then it is what both may use together.
	SharedCores float64
	// Up and Down are how long every reading has to agree.
	Up, Down time.Duration
}

// Cause is the figure that asks for a size.
type Cause string

// The causes of a decision.
const (
	Memory       Cause = "memory"
	Evictions    Cause = "evictions"
	FailedWrites Cause = "failed_writes"
	CPU          Cause = "cpu"
	Connections  Cause = "connections"
	Bounds       Cause = "bounds"
)

// Advice is a size, and why.
type Advice struct {
	Nodes int32
	Cause Cause
	Why   string
}

const (
	// A server evicts from this share of its memory on, at the latest.
	fullShare = 0.95
	maxGrowth = 2
	// Evictions say that the cache is too small, but hardly by how much: they may stop at the next node.
	maxGrowthByEvictions = 1.5
)

// Advise returns the largest size that any figure asks for, without regard to the bounds.
func (p Policy) Advise(load Load) Advice {
	memory, cpu := p.byMemory(load), p.byUse(load, CPU, "CPU", p.cpuUse(load), p.CPU)
	advice, others := memory, []Advice{p.byEvictions(load), p.byFailedWrites(load), cpu}
	if p.Connections > 0 {
		others = append(others, p.byUse(load, Connections, "connection", load.Connections/load.MaxConnections, p.Connections))
	}
	for _, other := range others {
		if other.Nodes > advice.Nodes {
			advice = other
		}
	}
	if advice.Nodes < load.Nodes { // Shrinking takes the consent of both.
		advice.Why = memory.Why + "; " + cpu.Why
	}
	return advice
}

// cpuUse is that of whichever runs out first.
func (p Policy) cpuUse(load Load) float64 {
	use := load.Cores / p.CoresPerNode
	if p.SharedCores > 0 {
		use = max(use, load.AgentCores, (load.Cores+load.AgentCores)/p.SharedCores)
	}
	return use / float64(load.Nodes)
}

// byMemory only ever holds nodes. What is stored counts as far as clients can touch it within the retention time, at
// one item a command. So a full cache stays as it is while it is used, and shrinks once it is not.
func (p Policy) byMemory(load Load) Advice {
	seconds := p.Retention.Seconds()
	expected := load.Bytes + max(0, load.Growth)*seconds
	reachable := load.StickyBytes + load.Commands*seconds*load.Bytes/max(1, load.Items)
	why := fmt.Sprintf("items take %s of %s", mebibytes(load.Bytes), mebibytes(load.MaxBytes))
	if reachable < load.Bytes {
		why += fmt.Sprintf(", of which %.0f commands a second can use %s within %s", load.Commands, mebibytes(reachable), p.Retention)
	}
	room := load.MaxBytes
	if load.Evictions > 0 { // With large items, a server is full well below its limit.
		room = min(room, max(1, load.Bytes)/fullShare)
	}
	return Advice{scale(load, min(1, p.tolerate(min(expected, reachable)/room/p.Memory))), Memory, why}
}

// byEvictions has no opinion while items last long enough: it cannot tell how much of the cache is hot.
func (p Policy) byEvictions(load Load) Advice {
	ratio := load.Evictions * p.Retention.Seconds() / max(1, load.Items)
	if ratio <= 1+p.Tolerance {
		return Advice{}
	}
	turnover := time.Duration(float64(p.Retention) / ratio).Round(time.Second)
	return Advice{scale(load, min(ratio, maxGrowthByEvictions)), Evictions, fmt.Sprintf(
		"%.0f evictions a second replace all items in %s, and they are to last %s", load.Evictions, turnover, p.Retention)}
}

// byFailedWrites sees the demand on servers that may not evict. An eviction costs an old item, but these cost the new one, so no
// rate is low enough to tolerate.
func (p Policy) byFailedWrites(load Load) Advice {
	if load.FailedWrites == 0 {
		return Advice{}
	}
	ratio := load.FailedWrites * p.Retention.Seconds() / max(1, load.Items)
	return Advice{max(load.Nodes+1, scale(load, min(ratio, maxGrowthByEvictions))), FailedWrites, fmt.Sprintf(
		"%.0f writes a second fail for lack of memory", math.Ceil(load.FailedWrites))}
}

func (p Policy) byUse(load Load, cause Cause, what string, use, target float64) Advice {
	why := fmt.Sprintf("%s use is %.0f%%, and the target %.0f%%", what, 100*use, 100*target)
	return Advice{scale(load, min(p.tolerate(use/target), maxGrowth)), cause, why}
}

func (p Policy) tolerate(ratio float64) float64 {
	if math.Abs(ratio-1) <= p.Tolerance {
		return 1
	}
	return ratio
}

func scale(load Load, ratio float64) int32 {
	return int32(math.Ceil(float64(load.Nodes) * ratio))
}

func mebibytes(bytes float64) string { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
