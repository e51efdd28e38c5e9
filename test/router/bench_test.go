//go:build integration

package router

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/load"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

var (
	turns   = flag.Int("turns", 5, "how often BenchmarkRouterSpeed measures each proxy in each row")
	turn    = flag.Duration("turn", 2*time.Second, "how long one such measurement takes")
	profile = flag.Bool("router-alone", false, "BenchmarkRouterSpeed loads only the router without TLS, and prints its process id for a profiler")
)

// BenchmarkRouterSpeed compares the router with twemproxy over the same three nodes. No one size of buffer is the best for
// twemproxy in all rows, so it runs with two, and each row counts the faster. More connections to a node slow it down.
func BenchmarkRouterSpeed(b *testing.B) {
	rig.RequireRealServer(b)
	c, secret := routed.StartCache(b, routed.Options{Nodes: 3}), routed.NewTLS(b)
	router := c.StartRouter()
	targets := map[string]load.Target{"router": {Address: router.Address}}
	if *profile {
		fmt.Println("the router is process", router.PID())
	} else {
		targets["tls"] = load.Target{Address: c.StartRouter(secret.Flags()...).Address, TLS: secret.Trust()}
		for name, size := range map[string]int{"small": 2 << 10, "large": 16 << 10} {
			targets[name] = load.Twemproxy{BufferBytes: size, ServerConnections: 1}.Start(b, c.All[0].Address, c.All[1].Address, c.All[2].Address)
		}
	}
	for _, target := range targets {
		target.Fill(b)
	}
	var rows []map[string]float64
	for _, row := range slices.Concat(load.Rows, []load.Load{{Connections: 16, Depth: 1, Keys: 100}}) {
		b.Run(row.String(), func(b *testing.B) {
			figures := row.Compare(b, targets, *turns, *turn)
			if !*profile {
				figures = besideTwemproxy(figures)
				rows = append(rows, figures)
			}
			rig.Report(b, figures)
		})
	}
	if len(rows) > 0 {
		b.Run("geometric-mean", func(b *testing.B) {
			means := map[string]float64{"router/twemproxy": 1, "tls/router": 1}
			for unit := range means {
				for _, row := range rows {
					means[unit] *= math.Pow(row[unit], 1/float64(len(rows)))
				}
			}
			rig.Report(b, means)
		})
	}
}

func besideTwemproxy(measured map[string]float64) map[string]float64 {
	faster := "small"
	if measured["large-req/s"] > measured["small-req/s"] {
		faster = "large"
	}
	figures := map[string]float64{
		"router/twemproxy": measured["router-req/s"] / measured[faster+"-req/s"], "tls/router": measured["tls-req/s"] / measured["router-req/s"],
	}
	for _, unit := range []string{"-req/s", "-p99-us"} {
		figures["router"+unit], figures["tls"+unit], figures["twemproxy"+unit] = measured["router"+unit], measured["tls"+unit], measured[faster+unit]
	}
	return figures
}

// BenchmarkRouterMemory keeps all connections busy at once, with the router's default limits. A tenth of the requests are sets.
func BenchmarkRouterMemory(b *testing.B) {
	rig.RequireRealServer(b)
	const connections = 10_000
	c, secret := routed.StartCache(b, routed.Options{Nodes: 3}), routed.NewTLS(b)
	for _, secured := range []bool{false, true} {
		b.Run(fmt.Sprintf("connections=%d,tls=%t", connections, secured), func(b *testing.B) {
			var target load.Target
			var flags []string
			if secured {
				target.TLS, flags = secret.Trust(), secret.Flags()
			}
			router := c.StartRouter(flags...)
			defer router.Kill()
			target.Address = router.Address
			target.Fill(b)
			router.AwaitMetric("arcus_router_connections", 0)
			before := rig.PeakMemory(router.PID())
			measured := load.Load{Connections: connections, Depth: 1, SetPercent: 10}.Run(b, target, 10*time.Second)
			peak := rig.PeakMemory(router.PID())
			require.Positive(b, peak)
			rig.Report(b, map[string]float64{
				"MiB-before": before, "MiB-peak": peak, "KiB/connection": (peak - before) * 1024 / connections, "req/s": measured.PerSecond,
			})
		})
	}
}
