//go:build integration

package router

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// worker keeps changing and reading keys of its own on all nodes, and fails the test at the first reply that is not exactly right.
type worker struct {
	t      testing.TB
	rounds atomic.Int64
	stop   func()
}

func startWorker(c client, name string) *worker {
	w, keys := &worker{t: c.t}, numbered(name+":", 12)
	w.stop = traffic.Repeat(c.t, func(ctx context.Context) {
		var requests, replies, hits string
		for i, key := range keys {
			value := fmt.Sprint(key, " in round ", w.rounds.Load(), []string{"", "\r\nEND\r\n", "\r\nflush_all\r\n", "\r\n" + hit(keys[0], "x")}[i%4])
			requests, replies, hits = requests+set(key, value)+get(key), replies+stored+hit(key, value)+end, hits+hit(key, value)
		}
		if err := c.Expect(requests+get(keys...), replies+hits+end); c.t.Context().Err() != nil || !assert.NoError(c.t, err) { // Nodes end with the test.
			<-ctx.Done()
		}
		w.rounds.Add(1)
		time.Sleep(time.Millisecond) // It leaves the machine to the other tests.
	})
	w.awaitRounds(1)
	return w
}

func (w *worker) awaitRounds(count int64) {
	w.t.Helper()
	until := w.rounds.Load() + count
	rig.Await(w.t, func(t *assert.CollectT) {
		assert.True(t, w.rounds.Load() >= until || w.t.Failed(), "a client is not served")
	})
	require.False(w.t, w.t.Failed())
}

// awkward requests could put a shared connection out of step, or spoil the gets that are joined with them.
var awkward = []string{
	"get a\x00b\r\n", "get \x00\r\n", "get a\rb\r\n", "get a\r\r\n", "get a\tb\r\n", "get noreply\r\n", "get END\r\n", "get arcus:x\r\n", "get a:t0 a:l0\r\n",
	get(strings.Repeat("k", 251)), get(strings.Repeat("k", 16_001)), "set a\x00b 0 0 3\r\nget\r\n", "set k 0 0 3\x00 noreply\r\nget\r\n",
	"set noreply 0 0 1\r\nx\r\n", "delete noreply\r\n", "delete k noreply\x00\r\n", "set k 0 0 -1\r\n", "set k 0 0 4294967297\r\nx\r\n",
	listing("mget", "", "a\r\nEND\r\nSTORED"), listing("mget", "", "a\nversion", "b\x00"), listing("bop mget", "0..9 1", "a\r\nEND\r\nSTORED", "b"),
	listing("bop smget", "0..9 1 unique", "a\r\nEND\r\nSTORED", "b"), "lop insert l 0 1 pipe\r\nx\r\n", "sop exist s 1 pipe\r\nx\r\nget k\r\n",
	"mop insert m f\x00g 1 create 0 0 0\r\nx\r\nmop get m 0 0\r\n", set("half", "sent")[:18],
}

func TestNoClientGetsAnothersReplies(t *testing.T) {
	s := newScene(t)
	canaries := numbered("canary:", 30)
	hits := s.connect().store(canaries...)
	var workers []*worker
	for _, name := range numbered("worker", 12) {
		workers = append(workers, startWorker(s.connect(), name))
	}

	// The others send damaged requests. Half of the time they stop anywhere, and hang up without reading.
	var others sync.WaitGroup
	for seed := range uint64(4) {
		others.Go(func() {
			stream, random := commands.New(seed), rand.New(rand.NewPCG(seed, 0))
			for i := range 4 * len(awkward) {
				conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(s.router.Address)))
				if !assert.NoError(t, err) || t.Failed() {
					return
				}
				_ = conn.SetDeadline(time.Now().Add(rig.Patience))
				text := strings.Repeat(awkward[i/4], 1+i%4) + string(stream.BatchWithoutFlushes(20))
				if i%2 == 0 {
					_, _ = io.WriteString(conn, text[:1+random.IntN(len(text))])
				} else {
					go func() {
						_, _ = io.WriteString(conn, text)
						_ = conn.CloseWrite()
					}()
					_, err = io.Copy(io.Discard, conn)
					assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, "%.100q", text)
				}
				_ = conn.Close()
			}
		})
	}
	others.Wait()
	for _, w := range workers {
		w.awaitRounds(2)
		w.stop()
	}
	s.connect().expect(get(canaries...), hits)
	assert.Zero(t, s.count("failed_requests_total"))
}
