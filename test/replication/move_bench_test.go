//go:build integration

package replication

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// loadedCache is three groups of two that hold values of 100 bytes, and a fourth that owns no keys yet.
type loadedCache struct {
	*cache
	keys   int
	values *traffic.Values
	// loadTime is how long the three groups took to store the values.
	loadTime time.Duration
}

func memlimitFor(keys int) int { return keys / 10_000 }

func forEachKeyCount(b *testing.B, measure func(b *testing.B, c loadedCache)) {
	rig.RequireRealServer(b)
	for _, keys := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			c := startCache(b, layout{groups: 3, migration: fullSpeed(), tuning: agentapi.Tuning{Memlimit: int32(memlimitFor(keys))}})
			application, started := traffic.Follow(b, c.Znodes(), c.ringPath(), zookeeper.DialDirect), time.Now()
			loaded := loadedCache{c, keys, application.Load(keys, valueSize), time.Since(started)}
			c.AddGroups(4)
			measure(b, loaded)
		})
	}
}

// moveTimes are when the layout was about to be set, the switch began and ended, and the last purge ended.
type moveTimes struct{ began, switching, switched, purged time.Time }

// timeMove looks more often than AwaitSettled does, and at less, which leaves the machine to what is measured.
func (c loadedCache) timeMove() (times moveTimes) {
	znodes := c.Znodes()
	times.began = time.Now()
	c.BeginMove(4)
	c.WatchOwnership(znodes, c.hasReachedSwitch)
	times.switching = time.Now()
	c.WatchOwnership(znodes, c.isSettled)
	times.switched = time.Now()
	for _, g := range c.Groups {
		for master := g.Master(); master.Status(c.t).Handover != nil; time.Sleep(50 * time.Millisecond) {
			require.Less(c.t, time.Since(times.switched), rig.Patience, "%s does not end its purge", g.name)
		}
	}
	times.purged = time.Now()
	return times
}

// audit fails a measurement that a fault has disturbed or that has left copies behind, and adds the figures that any move has.
func (c loadedCache) audit(b *testing.B, figures map[string]float64) {
	require.Empty(b, c.AwaitOutcomes(1)[0].Failure)
	for _, g := range c.Groups {
		requireLiveSlave(b, g.Master())
	}
	var items int
	for _, m := range c.Members() {
		figures["MiB-agent"] = max(figures["MiB-agent"], rig.PeakMemory(m.AgentPID()))
		_, rest, _ := strings.Cut(converseWithServer(b, m, "stats"), "STAT curr_items ")
		held, err := strconv.Atoi(strings.Fields(rest)[0])
		require.NoError(b, err)
		items += held
	}
	require.LessOrEqual(b, items, c.size*c.keys, "the items in all servers")
	figures["%-kept"] = 100 * c.values.Kept()
}

// converseWithServer returns a reply of many lines.
func converseWithServer(b *testing.B, m *member, request string) string {
	conn := m.ConnectServer()
	require.NoError(b, conn.Send(request+"\r\n"))
	var reply strings.Builder
	for !strings.HasSuffix(reply.String(), "END\n") {
		line, err := conn.Line()
		require.NoError(b, err)
		reply.WriteString(line + "\n")
	}
	return reply.String()
}

// BenchmarkMoveSpeed takes values from three groups to four. There are two baselines, each a pipelined load of all the values: into
// the three groups, and into three bare servers.
func BenchmarkMoveSpeed(b *testing.B) {
	forEachKeyCount(b, func(b *testing.B, c loadedCache) {
		times := c.timeMove()
		figures := map[string]float64{
			"s-load": c.loadTime.Seconds(), "s-switched": times.switched.Sub(times.began).Seconds(), "s-move": times.purged.Sub(times.began).Seconds(),
		}
		c.audit(b, figures)
		figures["s-bare-load"] = timeBareLoad(b, c.cache, 3, memlimitFor(c.keys), c.keys).Seconds()
		figures["move/load"], figures["move/bare-load"] = figures["s-move"]/figures["s-load"], figures["s-move"]/figures["s-bare-load"]
		rig.Report(b, figures)
	})
}

// BenchmarkMoveLatency compares a steady load's latency during a rate-limited move, up to the end of its purge, with that before it.
func BenchmarkMoveLatency(b *testing.B) {
	forEachKeyCount(b, func(b *testing.B, c loadedCache) {
		const warmUp, lookBack = 2 * time.Second, 15 * time.Second
		finish := startSteadyLoad(c)
		time.Sleep(warmUp + lookBack)
		c.migration.BytesPerSecond = 2 << 20
		times := c.timeMove()
		time.Sleep(time.Until(times.switched.Add(time.Second)))
		requests := finish()

		before, during := requests.between(times.began.Add(-lookBack), times.began), requests.between(times.began, times.purged)
		purging := requests.between(times.switched, times.purged)
		// The watch hears of the switch a little after it has begun, and clients hear of the ring a little after it has changed.
		atSwitch := requests.between(times.switching.Add(-100*time.Millisecond), times.switched.Add(time.Second))
		figures := map[string]float64{
			"s-move": times.purged.Sub(times.began).Seconds(), "req/s": float64(len(during)) / times.purged.Sub(times.began).Seconds(),
			"us-p99-before": before.micros(99), "us-p99-during": during.micros(99), "us-p99-purging": purging.micros(99),
			"p99-during/before": during.micros(99) / before.micros(99),
			"us-worst-before":   before.micros(100), "us-worst-switch": atSwitch.micros(100), "us-worst-during": during.micros(100),
		}
		c.audit(b, figures)
		rig.Report(b, figures)
	})
}

// timing is when a request began to wait, and when it was answered.
type timing struct{ from, until time.Time }

type timings []timing

// between returns those that were under way at some time in a period.
func (t timings) between(from, until time.Time) timings {
	return slices.DeleteFunc(slices.Clone(t), func(one timing) bool { return one.until.Before(from) || one.from.After(until) })
}

// micros returns a percentile of the latencies.
func (t timings) micros(percentile int) float64 {
	latencies := make([]float64, len(t))
	for i, one := range t {
		latencies[i] = one.until.Sub(one.from).Seconds() * 1e6
	}
	slices.Sort(latencies)
	return latencies[(len(latencies)-1)*percentile/100]
}

// startSteadyLoad has clients that follow the ring send 2,000 requests a second, a tenth of them sets, for keys picked at random.
// A request that is sent late because the one before it was slow counts from when it was due.
func startSteadyLoad(c loadedCache) (finish func() timings) {
	const clients, interval = 8, 4 * time.Millisecond
	recorded, stops := make([]timings, clients), make([]func(), clients)
	for i := range clients {
		client, random := c.NewClient(rig.Patience), rand.New(rand.NewPCG(uint64(i), 0))
		client.eager = true
		due := time.Now().Add(time.Duration(i) * interval / clients)
		var answered time.Time
		stops[i] = traffic.Repeat(c.t, func(context.Context) {
			key, value := c.values.At(random.IntN(c.keys))
			request, want := "get "+key, []string{fmt.Sprintf("VALUE %s 0 %d", key, len(value)), value}
			if random.IntN(10) == 0 {
				request, want = fmt.Sprintf("set %s 0 0 %d\r\n%s", key, len(value), value), []string{"STORED"}
			}
			due = due.Add(interval)
			from := due
			if answered.Before(due) {
				time.Sleep(time.Until(due))
				from = time.Now()
			}
			reply, _, err := client.Ask(key, request)
			answered = time.Now()
			recorded[i] = append(recorded[i], timing{from, answered})
			if !slices.Equal(reply, want) && !c.t.Failed() {
				assert.Fail(c.t, "a request has failed", "%.40q got %q (%v)", request, reply, err)
			}
		})
	}
	return func() timings {
		all(stops...)()
		return slices.Concat(recorded...)
	}
}
