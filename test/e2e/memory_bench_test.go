//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	benchMemlimit    = 1024
	benchConnections = 1000
	// An item takes about this much besides its value.
	itemOverhead = 70
)

// BenchmarkOverfilledMemory writes three times memlimit over all connections, and compares the container's
// peak memory with its derived limit. It dials the pod directly.
func BenchmarkOverfilledMemory(b *testing.B) {
	require.NotEmpty(b, os.Getenv("ARCUS_HOME"), "the stand-in's memory says nothing: set ARCUS_HOME")
	for _, load := range []struct {
		name    string
		largest float64
	}{{"mixed", 1_000_000}, {"tiny", 1}} {
		b.Run(load.name, func(b *testing.B) {
			s := withStandaloneZooKeeper(b)
			s.createCache(1, func(c *arcusv1.ArcusMemcached) {
				c.Spec.Configuration.Memlimit, c.Spec.Configuration.Connections = benchMemlimit, benchConnections
			})
			pod, runIDs := s.pod(b, 0), s.cache.RunIDs(b)

			var clients sync.WaitGroup
			for client := range uint64(benchConnections - 3) { // The agent and the heartbeat have theirs.
				conn, err := zookeeper.DialDirect(b.Context(), pod.Status.PodIP+":11211")
				require.NoError(b, err)
				b.Cleanup(func() { _ = conn.Close() })
				clients.Go(func() { assert.NoError(b, overfill(conn, client, load.largest)) })
			}
			clients.Wait()

			s.use(s, pod, func(conn *arcus.Conn) {
				stats, err := conn.Stats(b.Context())
				require.NoError(b, err)
				require.Positive(b, stats.Int("evictions"))
				b.ReportMetric(float64(stats.Int("curr_items")), "items")
			})
			require.Equal(b, runIDs, s.cache.RunIDs(b))
			peak, err := strconv.ParseFloat(strings.TrimSpace(s.Kubectl("exec", pod.Name, "-c", "memcached", "--", "sh", "-c",
				"cd /sys/fs/cgroup; cat memory.peak memory/memory.max_usage_in_bytes 2>/dev/null; true")), 64)
			require.NoError(b, err)
			limit := float64(pod.Spec.Containers[0].Resources.Limits.Memory().Value())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak/(1<<20), "MiB-peak")
			b.ReportMetric(limit/(1<<20), "MiB-limit")
			b.ReportMetric(peak/limit, "peak/limit")
		})
	}
}

var filler = make([]byte, 1<<20)

// overfill stores items whose sizes are spread evenly over the orders of magnitude, and reads each batch back.
func overfill(conn net.Conn, client uint64, largest float64) error {
	random := rand.New(rand.NewPCG(client, 0))
	in, out := bufio.NewReader(conn), bufio.NewWriterSize(conn, 32<<10)
	for written, n := 0, 0; written < 3*benchMemlimit<<20/benchConnections; {
		var keys []string
		for ; len(keys) < 200 && written < 3*benchMemlimit<<20/benchConnections; n++ {
			key, size := fmt.Sprintf("%d.%d", client, n), int(math.Pow(largest, random.Float64()))
			_, _ = fmt.Fprintf(out, "set %s 0 0 %d noreply\r\n%s\r\n", key, size, filler[:size])
			keys, written = append(keys, key), written+size+itemOverhead
		}
		_, _ = fmt.Fprintf(out, "get %s\r\n", strings.Join(keys, " "))
		if err := out.Flush(); err != nil {
			return err
		}
		if err := skipValues(in); err != nil {
			return err
		}
	}
	return nil
}

func skipValues(in *bufio.Reader) error {
	for {
		line, err := in.ReadString('\n')
		if err != nil || line == "END\r\n" {
			return err
		}
		if fields := strings.Fields(line); len(fields) == 4 && fields[0] == "VALUE" {
			size, _ := strconv.ParseInt(fields[3], 10, 64)
			if _, err := io.CopyN(io.Discard, in, size+2); err != nil {
				return err
			}
		}
	}
}
