//go:build integration

package replication

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func requireRealServer(b *testing.B) {
	require.True(b, onRealServer(), "the stand-in's speed says nothing: set ARCUS_HOME")
}

// requireLiveSlave fails a measurement during which the master has gone on alone.
func requireLiveSlave(b *testing.B, master *member) {
	require.InDelta(b, 1, master.Metric(b, "arcus_replication_slaves"), 0)
	require.Zero(b, master.Metric(b, "arcus_replication_slaves_dropped_total"))
}

// startTwemproxy returns its address. The server's is an ip:port, or the path of a Unix socket.
func startTwemproxy(b *testing.B, server string) string {
	dir, address := b.TempDir(), rig.Loopback(rig.Port(b))
	config := filepath.Join(dir, "twemproxy.yaml")
	require.NoError(b, os.WriteFile(config, fmt.Appendf(nil, "cache:\n  listen: %s\n  servers:\n  - %s:1\n", address, server), 0o600))
	rig.StartListener(b, "tcp", address, []string{"nutcracker", "-c", config, "-o", filepath.Join(dir, "log"), "-a", "127.0.0.1", "-s", strconv.Itoa(rig.Port(b))})
	return address
}

// BenchmarkFrontSpeed compares a master that mirrors to a slave with a bare server, and with twemproxy, which mirrors nothing.
// They take turns, so that they meet the same machine. twemproxy runs twice: it reaches its server over TCP, and over a Unix
// socket as the front does.
func BenchmarkFrontSpeed(b *testing.B) {
	requireRealServer(b)
	_, g := startGroup(b, layout{})
	master, bare, socket := g.Master(), startBareServer(b), filepath.Join(rig.ShortTempDir(b), "server.sock")
	rig.StartListener(b, "unix", socket, slices.Concat(sharedLab(b).server, []string{"-s", socket}))
	addresses := map[string]string{
		"bare": bare, "twemproxy": startTwemproxy(b, bare), "twemproxy-unix": startTwemproxy(b, socket), "front": master.Address(),
	}
	for _, address := range addresses {
		storeLoadKeys(b, address)
	}
	for _, row := range []load{{1, 1, 0}, {16, 1, 0}, {16, 32, 0}, {16, 1, 10}, {16, 32, 10}, {16, 32, 100}} {
		b.Run(fmt.Sprintf("connections=%d,depth=%d,sets=%d", row.connections, row.depth, row.setPercent), func(b *testing.B) {
			samples := map[string][]float64{}
			for range 3 {
				for _, name := range slices.Sorted(maps.Keys(addresses)) {
					measured := row.run(b, addresses[name], 2*time.Second)
					for unit, value := range map[string]float64{
						"-req/s": measured.perSecond, "-p50-us": measured.median.Seconds() * 1e6, "-p99-us": measured.p99.Seconds() * 1e6,
					} {
						samples[name+unit] = append(samples[name+unit], value)
					}
				}
			}
			requireLiveSlave(b, master)
			figures := medians(samples)
			for _, pair := range [][2]string{{"front", "bare"}, {"front", "twemproxy"}, {"front", "twemproxy-unix"}, {"twemproxy", "bare"}} {
				figures[pair[0]+"/"+pair[1]] = figures[pair[0]+"-req/s"] / figures[pair[1]+"-req/s"]
			}
			rig.Report(b, figures)
		})
	}
}

func medians(samples map[string][]float64) map[string]float64 {
	figures := map[string]float64{}
	for unit, values := range samples {
		figures[unit] = rig.Median(values)
	}
	return figures
}

// BenchmarkFrontMemory keeps all connections busy at once. A tenth of the requests are sets.
func BenchmarkFrontMemory(b *testing.B) {
	requireRealServer(b)
	for _, connections := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("connections=", connections), func(b *testing.B) {
			_, g := startGroup(b, layout{tuning: agentapi.Tuning{Connections: int32(connections) + 100}})
			master := g.Master()
			storeLoadKeys(b, master.Address())
			before := rig.PeakMemory(master.AgentPID())
			measured := load{connections, 1, 10}.run(b, master.Address(), 5*time.Second)
			peak := rig.PeakMemory(master.AgentPID())
			requireLiveSlave(b, master)
			rig.Report(b, map[string]float64{
				"MiB-before": before, "MiB-peak": peak, "KiB/connection": (peak - before) * 1024 / float64(connections), "req/s": measured.perSecond,
			})
		})
	}
}
