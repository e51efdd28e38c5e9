//go:build integration

package router

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestConnectionsPastTheLimitAreToldAndClosed(t *testing.T) {
	s := newScene(t, "--max-connections=5")
	var admitted []client
	for _, key := range numbered("admitted", 5) {
		admitted = append(admitted, s.connect())
		admitted[len(admitted)-1].store(key)
	}
	assert.Regexp(t, "^SERVER_ERROR too many connections.*\r\n$", s.connect().Rest())
	s.awaitEnded("limit", 1)
	admitted[0].store("still")
	admitted[0].Close()
	s.router.AwaitMetric("arcus_router_connections", 4)
	s.connect().store("successor")
}

func TestRequestsAtAndPastTheLimits(t *testing.T) {
	newScene(t, "--max-keys=50", "--max-value-bytes=5000").each(map[string]func(*scene){
		"lines": limitsLines, "values": limitsValues, "keys": limitsKeys,
	})
}

func limitsLines(s *scene) {
	for _, line := range []struct {
		command, reply string
		limit          int
	}{{"delete", "NOT_FOUND\r\n", 24 << 10}, {"get", end, 1 << 20}, {"gets", end, 1 << 20}} {
		ofLength := func(length int) string {
			return line.command + strings.Repeat(" ", length-len(line.command)-3) + "k\r\n"
		}
		c := s.connect()
		c.expect(ofLength(line.limit), line.reply)
		c.send(ofLength(line.limit + 1))
		assert.Regexp(s, "^CLIENT_ERROR .*line.*\r\n$", c.Rest(), line.command)
	}
}

func limitsValues(s *scene) {
	const tooLarge = "CLIENT_ERROR object too large for cache\r\n"
	c, longest := s.connect(), strings.Repeat("flush_all\n", 500)
	hits := c.store("bystander")
	c.expect(set("k", longest)+get("k"), stored+hit("k", longest)+end)
	c.expect("replace"+set("k", longest+"x")[3:]+get("k"), tooLarge+hit("k", longest)+end)
	// A set that fails must not leave the old value.
	c.expect(set("k", longest+"x")+get("k"), tooLarge+end)
	c.expect(set("k", "x")+fmt.Sprintf("set k 0 0 5001 noreply\r\n%sx\r\n", longest)+get("k"), stored+end)
	c.expect(get("bystander"), hits)
}

func limitsKeys(s *scene) {
	c, keys := s.connect(), numbered("many:", 51)
	hits := c.store(keys[:50]...)
	c.expect(get(keys[:50]...)+listing("mget", "", keys[:50]...), hits+hits)
	for _, request := range []string{
		get(keys...), listing("mget", "", keys...), listing("bop mget", "0..9 1", keys...), listing("bop smget", "0..9 1 unique", keys...),
	} {
		assert.Regexp(s, "^CLIENT_ERROR .*keys", c.ask(request), "%.20q", request)
		c.expect(get(keys[:50]...), hits)
	}
}

func TestAReplyPastTheLimitCostsOnlyItself(t *testing.T) {
	s := newScene(t, smallMemory)
	const limit = smallMemoryMiB << 20 / 16
	c, w := s.connect(), startWorker(s.connect(), "worker")

	// What counts is what the nodes send, and each of them ends its part with a line.
	value, keys := strings.Repeat("v", limit/8-100), s.KeysOf(s.All[0].Address, 9)
	var hits strings.Builder
	for _, key := range keys[:8] {
		c.expect(set(key, value), stored)
		hits.WriteString(hit(key, value))
	}
	rest := strings.Repeat("v", limit-len(hits.String()+end+hit(keys[8], ""))-2) // Its length has three digits.
	require.Len(t, hits.String()+hit(keys[8], rest)+end, limit)
	c.expect(set(keys[8], rest)+get(keys...), stored+hits.String()+hit(keys[8], rest)+end)
	c.expect(set(keys[8], rest+"v"), stored)
	c.expectError(get(keys...))
	elsewhere := s.KeysOf(s.All[1].Address, 1)[0]
	c.expect(set(elsewhere, value), stored)
	c.expectError("get" + strings.Repeat(" "+keys[0]+" "+elsewhere, 5) + "\r\n")

	element := strings.Repeat("e", 4000)
	line := fmt.Sprintf("%d %s\r\n", len(element), element)
	most := limit / len(line)
	c.expect(strings.Repeat("lop insert list -1 4000 create 0 0 0 noreply\r\n"+element+"\r\n", most+1), "")
	c.expect("lop get list 1..-1\r\n", fmt.Sprintf("VALUE 0 %d\r\n%s%s", most, strings.Repeat(line, most), end))
	c.expectError("lop get list 0..-1\r\n")
	c.expect(get(keys[0]), hit(keys[0], value)+end)
	w.awaitRounds(2)
}

func TestOnlyIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	const limit = 3 * time.Second
	s := sceneOf(t, routed.Options{Nodes: 1}, "--idle-timeout="+limit.String())
	slow := s.addTap()
	key, waiting := s.KeysOf(s.All[0].Address, 1)[0], s.connect()
	release := slow.hold(waiting, get(slow.keys[0]), slow.keys[0])
	busy := s.connect()
	stop := traffic.Repeat(t, func(context.Context) {
		assert.NoError(t, busy.Expect(get(key), end))
		time.Sleep(limit / 30)
	})

	began, idle, unfinished := time.Now(), s.connect(), s.connect()
	unfinished.send("set k 0 0 5\r\nab")
	assert.Empty(t, idle.Rest())
	assert.GreaterOrEqual(t, time.Since(began), limit)
	assert.Empty(t, unfinished.Rest())
	stop()
	busy.expect(get(key), end)
	release()
	waiting.expect("", end)
	assert.Equal(t, 2, s.count(`connections_ended_total{reason="idle"}`))
}
