//go:build integration

package replication

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// BenchmarkFailover times a fault until another member has acknowledged a write, to a client that follows the ring.
func BenchmarkFailover(b *testing.B) {
	rig.RequireRealServer(b)
	for _, blow := range []struct {
		name   string
		strike func(*member) (heal func())
	}{
		{"killed-server", killServer},
		// It stays down meanwhile. The kubelet takes its time, and a restarted agent would give the news away.
		{"killed-container", func(m *member) func() { m.Kill(); return m.Start }},
		{"frozen-master", (*member).Freeze}, {"frozen-server", (*member).FreezeServer}, {"cut-off-master", (*member).CutOff},
		{"cut-off-with-zookeeper-server", loseNodeWithZooKeeper},
	} {
		b.Run(blow.name, func(b *testing.B) {
			c, g := startGroup(b, layout{relayed: strings.HasPrefix(blow.name, "cut-off")})
			// A real client moves a waiting request when the ring changes. This one gives it up soon, and sends another.
			writer := c.NewClient(25 * time.Millisecond)
			var seconds []float64
			for range 7 {
				master, struck := g.Master(), time.Now()
				heal := blow.strike(master)
				for {
					reply, node, _ := writer.Ask("probe", "set probe 0 0 1\r\nx")
					if node != master.Address() && slices.Equal(reply, []string{"STORED"}) {
						break
					}
					require.Less(b, time.Since(struck), rig.Patience, "writes do not succeed again")
					time.Sleep(2 * time.Millisecond)
				}
				seconds = append(seconds, time.Since(struck).Seconds())
				g.AwaitMasterOtherThan(master)
				heal()
				c.AwaitWhole()
			}
			rig.Report(b, map[string]float64{"s-median": rig.Median(seconds), "s-worst": slices.Max(seconds)})
		})
	}
}

// BenchmarkFill times a new slave from the start of its container until it is listed. The baseline is that of the hand-over:
// a client that stores the same values in a bare server, pipelined and without replies.
func BenchmarkFill(b *testing.B) {
	rig.RequireRealServer(b)
	const keys, memlimit = 1_000_000, 512
	b.Run("keys=1000000", func(b *testing.B) {
		c, g := startGroup(b, layout{tuning: agentapi.Tuning{Memlimit: memlimit}})
		values := traffic.Follow(b, c.Znodes(), c.ringPath(), zookeeper.DialDirect).Load(keys, valueSize)

		samples, slave := map[string][]float64{}, g.Slaves()[0]
		for range 3 {
			slave.Kill()
			g.AwaitUnlisted(slave)

			samples["s-load"] = append(samples["s-load"], timeBareLoad(b, c, 1, memlimit, keys).Seconds())

			started := time.Now()
			slave.ReplacePod()
			c.ring.await(func(v *view) bool { return v.lists(slave.Address()) }, "%s is not filled", slave)
			samples["s-fill"] = append(samples["s-fill"], time.Since(started).Seconds())
			c.AwaitWhole()
		}
		figures, master := rig.Medians(samples), g.Master()
		figures["fill/load"] = figures["s-fill"] / figures["s-load"]
		figures["MiB-agent"] = max(rig.PeakMemory(master.AgentPID()), rig.PeakMemory(slave.AgentPID()))
		master.Kill()
		g.AwaitMasterOtherThan(master)
		figures["%-kept"] = 100 * values.Kept()
		rig.Report(b, figures)
	})
}
