//go:build integration

package router

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// smallMemory is the least that a router takes.
const smallMemory, smallMemoryMiB = "--memory-bytes=67108864", 64

func (s *scene) assertBelowSmallMemory() {
	s.Helper()
	peak := rig.PeakMemory(s.router.PID())
	s.Logf("the router has taken %.0f MiB", peak)
	assert.Positive(s, peak)
	assert.Less(s, peak, float64(smallMemoryMiB))
}

// Each kind of hog would take more than the router's memory, if all that it sends or asks for were held.
func TestHogsStayWithinTheMemoryAndHoldUpNobody(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("v", 900_000)
	for name, hogs := range map[string]struct {
		count int
		text  string
		tls   bool
	}{
		"never read large values":         {30, strings.Repeat(get("large"), 20), false},
		"never read large values, by TLS": {30, strings.Repeat(get("large"), 20), true},
		"never read large replies":        {30, strings.Repeat(get("large", "large", "large", "large"), 5), false},
		"never read, and write behind":    {30, strings.Repeat(get("large", "large", "large", "large")+set("k", "x"), 5), false},
		"send half a value":               {90, "set half 0 0 1000000\r\n" + large, false},
		"send half a value, by TLS":       {90, "set half 0 0 1000000\r\n" + large, true},
		"never end a line":                {90, "get " + large, false},
	} {
		t.Run(name, func(t *testing.T) {
			secret, flags := routed.NewTLS(t), []string{smallMemory}
			if hogs.tls {
				flags = append(flags, secret.Flags()...)
			}
			s := newScene(t, flags...)
			connect := s.connect
			if hogs.tls {
				connect = func() client { return s.connectTLS(secret.Trust()) }
			}
			ordinary, w := connect(), startWorker(connect(), "worker")
			ordinary.expect(set("large", large), stored)
			var all []client
			for i := range hogs.count {
				hog := connect()
				all = append(all, hog)
				go func() { _, _ = io.WriteString(hog.socket, hogs.text) }() // It may be cut off.
				if i%10 == 0 {
					ordinary.expect(get("large")+set("large", large), hit("large", large)+end+stored)
				}
			}
			rig.Await(t, func(t *assert.CollectT) {
				assert.Positive(t, s.router.Metric(t, `arcus_router_connections_ended_total{reason="memory"}`))
			})
			w.awaitRounds(10)
			ordinary.expect(get("large"), hit("large", large)+end)
			w.stop()

			for _, hog := range all {
				hog.Close()
			}
			s.router.AwaitMetric("arcus_router_connections", 2)
			rig.Await(t, func(t *assert.CollectT) { assert.Less(t, s.router.Metric(t, "arcus_router_buffer_bytes"), 1e6) })
			s.assertBelowSmallMemory()
		})
	}
}

func TestManyConnectionsStayWithinTheMemory(t *testing.T) {
	const count = 2500 // As many for each MiB as the defaults allow.
	s := newScene(t, smallMemory, fmt.Sprint("--max-connections=", count))
	w, value := startWorker(s.connect(), "worker"), strings.Repeat("v", 20_000)
	clients := make([]client, count-1)
	for i := range clients {
		clients[i] = s.connect()
	}
	clients[0].expect(set("shared", value), stored)
	for _, c := range clients {
		c.send(set("shared", value) + get("shared"))
	}
	for _, c := range clients {
		c.expect("", stored+hit("shared", value)+end)
	}
	w.awaitRounds(2)
	s.assertBelowSmallMemory()
}

func TestASlowReaderGetsAllItsValuesInOrder(t *testing.T) {
	s := newScene(t, smallMemory)
	c, w, keys := s.connect(), startWorker(s.connect(), "worker"), numbered("large:", 10)
	valueOf := func(key string) string { return strings.Repeat(key, 70_000) }
	var gets strings.Builder
	for _, key := range keys {
		c.expect(set(key, valueOf(key)), stored)
		gets.WriteString(get(key))
	}
	// A get that is put off must not show the write behind it.
	const passes = 20
	c.send(strings.Repeat(gets.String(), passes) + set(keys[9], "later") + get(keys[9]))
	for range passes {
		w.awaitRounds(1) // Meanwhile this client reads nothing.
		for _, key := range keys {
			require.NoError(t, c.Expect("", hit(key, valueOf(key))+end))
		}
	}
	c.expect("", stored+hit(keys[9], "later")+end)
	s.assertBelowSmallMemory()
}
