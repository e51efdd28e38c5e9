//go:build integration

package integration

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// BenchmarkIdleAgent compares a server under its agent with one alone. Each takes pipelined gets, in turns of a second,
// while the other is stopped. The agent is probed every second and scraped every five.
func BenchmarkIdleAgent(b *testing.B) {
	const turns = 30
	require.NotEmpty(b, os.Getenv("ARCUS_HOME"), "the stand-in's throughput says nothing")
	ensemble, server := rig.StartZooKeeper(b).Address(), append(rig.ArcusCommand(b), "-l", "127.0.0.1", "-o", "2000")
	znodes, ports, listen := rig.OpenZnodes(b, ensemble, zookeeper.DialDirect), []int{rig.Port(b), rig.Port(b)}, rig.Loopback(rig.Port(b))
	for _, port := range ports {
		znodes.Add(b, fmt.Sprint("/arcus/cache_list/", port), fmt.Sprintf("%s/localhost:%d/%[2]d", mappings, port))
	}
	tuning := filepath.Join(b.TempDir(), "tuning.json")
	require.NoError(b, os.WriteFile(tuning, []byte(`{"memlimit": 64, "connections": 1024}`), 0o600))
	var conns []*traffic.Conn
	var groups []int
	for i, argv := range [][]string{
		slices.Concat(server, []string{"-z", ensemble.String(), "-p", strconv.Itoa(ports[0])}),
		slices.Concat([]string{
			rig.Build(b, "cmd/arcus-agent"), "memcached", "--zookeeper", ensemble.String(), "--service-code", strconv.Itoa(ports[1]), "--host=localhost",
			"--port", strconv.Itoa(ports[1]), "--tuning-file", tuning, "--listen", listen, "--",
		}, server),
	} {
		command := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
		command.Env, command.SysProcAttr = append(os.Environ(), agentapi.PodIPsVariable+"=127.0.0.1"), &syscall.SysProcAttr{Setpgid: true}
		command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
		require.NoError(b, command.Start())
		b.Cleanup(func() { _ = command.Wait() })
		require.NoError(b, rig.ConnectArcus(b, ports[i]).Set(b.Context(), "key", []byte("value"), 0))
		conns, groups = append(conns, traffic.Connect(b, rig.Loopback(ports[i]))), append(groups, command.Process.Pid)
	}

	var rates [2][]float64
	for turn := range 2 * turns {
		busy := turn % 2
		require.NoError(b, syscall.Kill(-groups[busy], syscall.SIGCONT))
		require.NoError(b, syscall.Kill(-groups[1-busy], syscall.SIGSTOP))
		started := time.Now()
		if busy == 1 {
			probe(b, listen+agentapi.ReadinessPath)
		}
		if turn%10 == 1 {
			probe(b, listen+agentapi.MetricsPath)
		}
		rates[busy] = append(rates[busy], getsPerSecond(b, conns[busy], started))
	}
	alone, tended := rig.Median(rates[0]), rig.Median(rates[1])
	rig.Report(b, map[string]float64{
		"MiB": rig.PeakMemory(groups[1]), "gets/s": tended, "gets/s-alone": alone, "tended/alone": tended / alone,
		"spread-alone": (slices.Max(rates[0]) - slices.Min(rates[0])) / alone,
	})
}

func probe(b *testing.B, address string) {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+address, http.NoBody)
	require.NoError(b, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
}

func getsPerSecond(b *testing.B, conn *traffic.Conn, started time.Time) float64 {
	const batch = 100
	requests, gets := strings.Repeat("get key\r\n", batch), 0
	for ; time.Since(started) < time.Second; gets += batch {
		require.NoError(b, conn.Send(requests))
		for range batch {
			if _, err := conn.Reply(); err != nil {
				b.Fatal(err)
			}
		}
	}
	return float64(gets) / time.Since(started).Seconds()
}
