//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const defaultSession = 30

// BenchmarkHandover takes values of 100 bytes from three nodes to four. It reads the agents' memory from this machine's
// /proc, so it needs the local cluster.
func BenchmarkHandover(b *testing.B) {
	require.NotEmpty(b, os.Getenv("ARCUS_HOME"), "the stand-in's speed says nothing: set ARCUS_HOME")
	for _, keys := range []int{1_000_000, 10_000_000} {
		b.Run(strconv.Itoa(keys), func(b *testing.B) {
			s := withStandaloneZooKeeper(b)
			s.createCache(3, migrating(int32(keys/10_000), defaultSession))
			application, started := s.application(), time.Now()
			values := application.Load(keys, 100)
			load := time.Since(started)

			var mu sync.Mutex
			var began, ended time.Time
			s.watchSteps(func(record agentapi.Handover) {
				mu.Lock()
				defer mu.Unlock()
				if record.Step != "" && began.IsZero() {
					began = time.Now()
				} else if record.Step == "" && !began.IsZero() {
					ended = time.Now()
				}
				if !began.IsZero() {
					b.Logf("%5.2f s %s", time.Since(began).Seconds(), record.Step)
				}
			})
			peak := sampleAgentMemory()
			s.scaleTo(4)
			outcome := s.cache.Get(b).Status.Migration
			require.Equal(b, "Done", outcome.Step, outcome.Failure)

			mu.Lock()
			defer mu.Unlock()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak(), "MiB-agent")
			b.ReportMetric(load.Seconds(), "s-load")
			b.ReportMetric(ended.Sub(began).Seconds(), "s-handover")
			b.ReportMetric(ended.Sub(began).Seconds()/load.Seconds(), "handover/load")
			b.ReportMetric(float64(outcome.WindowMillis)/1000, "s-window")
			b.ReportMetric(100*values.Kept(), "%-kept")
		})
	}
}

// sampleAgentMemory watches until its result is called. That returns the highest sum of the peak resident sizes of an
// agent and its worker.
func sampleAgentMemory() (peakMiB func() float64) {
	stop, result := make(chan struct{}), make(chan float64)
	go func() {
		var agent, worker float64
		for ticks := time.Tick(100 * time.Millisecond); ; {
			files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, file := range files {
				command, _ := os.ReadFile(file)
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
				if strings.Contains(string(command), "arcus-agent\x00memcached") {
					agent = max(agent, rig.PeakMemory(pid))
				} else if strings.Contains(string(command), "arcus-agent\x00handover") {
					worker = max(worker, rig.PeakMemory(pid))
				}
			}
			select {
			case <-ticks:
			case <-stop:
				result <- agent + worker
				return
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-result
	}
}

// The load's requests in a second are its measure of time.
const second = 20_000

// BenchmarkHitRatio changes the ring of a full cache under a Zipf load, with migration and without.
func BenchmarkHitRatio(b *testing.B) {
	require.NotEmpty(b, os.Getenv("ARCUS_HOME"), "the stand-in's LRU says nothing: set ARCUS_HOME")
	for _, enabled := range []bool{true, false} {
		s := withStandaloneZooKeeper(b)
		s.createCache(3, migrating(32, defaultSession), func(c *arcusv1.ArcusMemcached) { c.Spec.Migration.Enabled = enabled })
		readers := s.application().Read(1_000_000, 1000, second)
		for _, change := range []struct {
			name string
			do   func()
		}{{"rolling-update", s.rollAll}, {"3-to-4", func() { s.scaleTo(4) }}, {"4-to-3", func() { s.scaleTo(3) }}} {
			b.Run(fmt.Sprintf("%s/migration=%t", change.name, enabled), func(b *testing.B) {
				// In its first minute a server orders its LRU list more exactly than it ever will again.
				start := awaitRequests(b, readers, 80*second)
				change.do()
				end := awaitRequests(b, readers, 10*second)
				before, worst := readers.HitPercent(start-10*second, start), 100.0
				for from := start; from+2*second <= end; from += second / 10 {
					worst = min(worst, readers.HitPercent(from, from+2*second))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(before, "%-before")
				b.ReportMetric(readers.HitPercent(start, end)-before, "points-through")
				b.ReportMetric(worst-before, "points-worst-2s")
				b.ReportMetric(float64(end-start)/second, "s")
			})
		}
		readers.Stop()
	}
}

func awaitRequests(b *testing.B, readers *traffic.Readers, more int) int {
	until := readers.Requests() + more
	rig.Await(b, func(c *assert.CollectT) { assert.GreaterOrEqual(c, readers.Requests(), until) })
	return until
}
