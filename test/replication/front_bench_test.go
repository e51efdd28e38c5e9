//go:build integration

package replication

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/load"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// requireLiveSlave fails a measurement during which the master has gone on alone.
func requireLiveSlave(b *testing.B, master *member) {
	require.InDelta(b, 1, master.Metric(b, "arcus_replication_slaves"), 0)
	require.Zero(b, master.Metric(b, "arcus_replication_slaves_dropped_total"))
}

// BenchmarkFrontSpeed compares a master that mirrors to a slave with a bare server, and with twemproxy, which mirrors nothing.
// They take turns, so that they meet the same machine. twemproxy runs twice: it reaches its server over TCP, and over a Unix
// socket as the front does.
func BenchmarkFrontSpeed(b *testing.B) {
	rig.RequireRealServer(b)
	_, g := startGroup(b, layout{})
	master, bare, socket := g.Master(), startBareServer(b), filepath.Join(rig.ShortTempDir(b), "server.sock")
	rig.StartListener(b, "unix", socket, slices.Concat(sharedLab(b).server, []string{"-s", socket}))
	twemproxy := load.Twemproxy{BufferBytes: 16 << 10, ServerConnections: 1} // Its defaults.
	targets := map[string]load.Target{
		"bare": {Address: bare}, "twemproxy": twemproxy.Start(b, bare), "twemproxy-unix": twemproxy.Start(b, socket), "front": {Address: master.Address()},
	}
	for _, target := range targets {
		target.Fill(b)
	}
	for _, row := range load.Rows {
		b.Run(row.String(), func(b *testing.B) {
			figures := row.Compare(b, targets, 3, 2*time.Second)
			requireLiveSlave(b, master)
			for _, pair := range [][2]string{{"front", "bare"}, {"front", "twemproxy"}, {"front", "twemproxy-unix"}, {"twemproxy", "bare"}} {
				figures[pair[0]+"/"+pair[1]] = figures[pair[0]+"-req/s"] / figures[pair[1]+"-req/s"]
			}
			rig.Report(b, figures)
		})
	}
}

// BenchmarkFrontMemory keeps all connections busy at once. A tenth of the requests are sets.
func BenchmarkFrontMemory(b *testing.B) {
	rig.RequireRealServer(b)
	for _, connections := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("connections=", connections), func(b *testing.B) {
			_, g := startGroup(b, layout{tuning: agentapi.Tuning{Connections: int32(connections) + 100}})
			master := g.Master()
			front := load.Target{Address: master.Address()}
			front.Fill(b)
			before := rig.PeakMemory(master.AgentPID())
			measured := load.Load{Connections: connections, Depth: 1, SetPercent: 10}.Run(b, front, 5*time.Second)
			peak := rig.PeakMemory(master.AgentPID())
			requireLiveSlave(b, master)
			rig.Report(b, map[string]float64{
				"MiB-before": before, "MiB-peak": peak, "KiB/connection": (peak - before) * 1024 / float64(connections), "req/s": measured.PerSecond,
			})
		})
	}
}
