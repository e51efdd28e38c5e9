package autoscale

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// defaults are those of the API.
var defaults = Policy{
	Min: 1, Max: 30, Retention: time.Hour, Memory: 0.7, CPU: 0.6, Tolerance: 0.1, CoresPerNode: 1, Up: 2 * time.Minute, Down: 30 * time.Minute,
}

func TestAdvice(t *testing.T) {
	const idle = "; CPU use is 2%, and the target 60%"
	full := Load{Nodes: 4, Commands: 1000, Cores: 0.1, Items: 1e6, Bytes: 380 << 20, MaxBytes: 400 << 20, Connections: 3900, MaxConnections: 4000}
	for name, test := range map[string]struct {
		change func(*Load, *Policy)
		want   Advice
	}{
		"a full cache stays": {func(*Load, *Policy) {}, Advice{4, Memory, "items take 380 MiB of 400 MiB"}},
		"so does one that evicts only what is old": {
			func(l *Load, _ *Policy) { l.Evictions = 300 }, Advice{4, Memory, "items take 380 MiB of 400 MiB"},
		},
		"early evictions add at most a half": {
			func(l *Load, _ *Policy) { l.Evictions = 10000 },
			Advice{6, Evictions, "10000 evictions a second replace all items in 1m40s, and they are to last 1h0m0s"},
		},
		"failed writes add a node, however few": {
			func(l *Load, _ *Policy) { l.FailedWrites, l.Commands = 0.5, 1 }, Advice{5, FailedWrites, "1 writes a second fail for lack of memory"},
		},
		"and at most a half":         {func(l *Load, _ *Policy) { l.FailedWrites = 900 }, Advice{6, FailedWrites, "900 writes a second fail for lack of memory"}},
		"a half-empty cache shrinks": {func(l *Load, _ *Policy) { l.Bytes = 130 << 20 }, Advice{2, Memory, "items take 130 MiB of 400 MiB" + idle}},
		"unless it evicts, and so is full": {
			func(l *Load, _ *Policy) { l.Bytes, l.Evictions = 200<<20, 10 }, Advice{4, Memory, "items take 200 MiB of 400 MiB"},
		},
		"or is still filling": {
			func(l *Load, _ *Policy) { l.Bytes, l.Growth = 130<<20, 1<<16 }, Advice{4, Memory, "items take 130 MiB of 400 MiB"},
		},
		"an unused cache keeps room for sticky items": {
			func(l *Load, _ *Policy) { l.Commands, l.StickyBytes = 0, 100<<20 },
			Advice{2, Memory, "items take 380 MiB of 400 MiB, of which 0 commands a second can use 100 MiB within 1h0m0s" + idle},
		},
		"CPU counts in proportion":      {func(l *Load, _ *Policy) { l.Cores = 3.5 }, Advice{6, CPU, "CPU use is 88%, and the target 60%"}},
		"but not within tolerance":      {func(l *Load, _ *Policy) { l.Cores = 2.6 }, Advice{4, Memory, "items take 380 MiB of 400 MiB"}},
		"an agent's CPU does not count": {func(l *Load, _ *Policy) { l.AgentCores = 3.5 }, Advice{4, Memory, "items take 380 MiB of 400 MiB"}},
		"unless clients go through it": {
			func(l *Load, p *Policy) { l.AgentCores, p.SharedCores = 3.5, 2 }, Advice{6, CPU, "CPU use is 88%, and the target 60%"},
		},
		"and it shares a limit with the server": {
			func(l *Load, p *Policy) { l.Cores, l.AgentCores, p.SharedCores = 1.5, 2, 1 }, Advice{6, CPU, "CPU use is 88%, and the target 60%"},
		},
		"connections count on request": {
			func(_ *Load, p *Policy) { p.Connections = 0.2 }, Advice{8, Connections, "connection use is 98%, and the target 20%"},
		},
	} {
		load, policy := full, defaults
		test.change(&load, &policy)
		assert.Equal(t, test.want, policy.Advise(load), name)
	}
}

func TestAGapInTheFiguresStartsTheWindowAnew(t *testing.T) {
	busy := func(second int, node string, uptime int) Sample {
		return Sample{time.Unix(int64(second), 0), map[string]agentapi.Figures{
			node: {UptimeSeconds: int64(uptime), CPUSeconds: float64(uptime), MaxBytes: 1, MaxConnections: 1},
		}}
	}
	for name, test := range map[string]struct {
		middle Sample
		want   int32
	}{
		"none":          {busy(60, "a", 160), 2},
		"a new server":  {busy(60, "a", 1), 1},
		"another pod":   {busy(60, "b", 160), 1},
		"a silent node": {Sample{At: time.Unix(60, 0)}, 1},
	} {
		var history History
		for _, sample := range []Sample{busy(0, "a", 100), test.middle, busy(120, "a", 220)} {
			history.Add(sample, defaults)
		}
		assert.Equal(t, test.want, history.Decide(defaults, 1).Nodes, name)
	}
}

func TestOnlyWritesThatKeepFailingMakeACacheGrow(t *testing.T) {
	for name, test := range map[string]struct {
		counts [3]int64
		want   int32
	}{
		"all the time":    {[3]int64{0, 50, 100}, 2},
		"in one burst":    {[3]int64{0, 0, 100}, 1},
		"an old agent":    {[3]int64{}, 1},
		"a reset counter": {[3]int64{100, 50, 10}, 1},
	} {
		var history History
		for minute, count := range test.counts {
			figures := agentapi.Figures{FailedWrites: count, MaxBytes: 1, MaxConnections: 1}
			history.Add(Sample{time.Unix(int64(60*minute), 0), map[string]agentapi.Figures{"a": figures}}, defaults)
		}
		assert.Equal(t, test.want, history.Decide(defaults, 1).Nodes, name)
	}
}
