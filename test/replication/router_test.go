//go:build integration

package replication

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// plainClients know only the address of a router, and never connect again.
type plainClients struct {
	*workload
	routers []*routed.Router
}

// startPlainClients has two routers, since each hears of a change at its own time.
func startPlainClients(c *cache, timeout time.Duration) plainClients {
	p := plainClients{workload: newWorkload(c, 1)}
	for range 2 {
		router := routed.Launch(c.t, "--zookeeper", c.ZooKeeper.Server, "--service-code", c.code, "--timeout", timeout.String()).AwaitReady()
		conn := traffic.Connect(c.t, router.Address)
		p.routers = append(p.routers, router)
		p.run(p.newClient(0), func(history.Op, *rand.Rand) route {
			return func(_, request string) ([]string, string, error) {
				reply, err := conn.Ask(request)
				return reply, router.Address, err
			}
		})
	}
	p.AwaitWrites(busyKeys)
	return p
}

// keepPlaying runs rounds on a connection of their own until one fails. The result waits for a few more.
func (p plainClients) keepPlaying(play func(conn *traffic.Conn, round int) error) (awaitRounds func()) {
	conn := traffic.Connect(p.t, p.routers[0].Address)
	var rounds atomic.Int64
	p.stops = append(p.stops, traffic.Repeat(p.t, func(ctx context.Context) {
		if !assert.NoError(p.t, play(conn, int(rounds.Load()))) {
			<-ctx.Done()
		}
		rounds.Add(1)
		time.Sleep(pace / 10)
	}))
	return func() {
		p.t.Helper()
		until := rounds.Load() + 5
		rig.Await(p.t, func(t *assert.CollectT) { assert.True(t, rounds.Load() >= until || p.t.Failed(), "the rounds stall") })
		require.False(p.t, p.t.Failed())
		p.AwaitWrites(busyKeys / 2)
	}
}

// playPipeline sends writes with replies, without them and in a pipe, to keys of all groups. Each has to run once, and in its place.
func playPipeline(conn *traffic.Conn, round int) error {
	const keys = 8
	var requests, replies, pipe, counters, values string
	for i := range keys {
		requests += fmt.Sprintf("incr count%[1]d 1 0 0 1 noreply\r\nincr count%[1]d 1\r\n", i)
		count := strconv.Itoa(2 * (round + 1))
		replies += count + "\r\n"
		counters, values = counters+fmt.Sprint(" count", i), values+fmt.Sprintf("VALUE count%d 0 %d\r\n%s\r\n", i, len(count), count)
		pipe += fmt.Sprintf("lop insert queue%[1]d -1 1 create 0 0 0 pipe\r\na\r\nlop insert queue%[1]d -1 1 pipe\r\nb\r\n", i)
	}
	requests += pipe + "lop insert absent 0 1\r\nx\r\nget" + counters + "\r\n"
	replies += fmt.Sprintf("RESPONSE %d\r\n%sNOT_FOUND\r\nEND\r\n%sEND\r\n", 2*keys+1, strings.Repeat("CREATED_STORED\r\nSTORED\r\n", keys), values)
	for i := range keys {
		requests += fmt.Sprintf("lop get queue%d 0..-1 drop\r\n", i)
		replies += "VALUE 0 2\r\n1 a\r\n1 b\r\nDELETED_DROPPED\r\n"
	}
	return conn.Expect(requests, replies)
}

func (p plainClients) assertNothingNoticed() {
	p.t.Helper()
	p.AssertNothingLost()
	p.AssertNoFailure()
	for _, router := range p.routers {
		assert.Zero(p.t, router.Metric(p.t, "arcus_router_failed_requests_total"))
	}
}

func TestPlainClientsNoticeNothingOfSwitchoversAndRestarts(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2})
	clients := startPlainClients(c, rig.Patience)
	awaitRounds := clients.keepPlaying(playPipeline)
	for _, disturb := range []func(*group){switchOver, switchOver, switchOver, restartInTurn} {
		for _, g := range c.Groups {
			disturb(g)
			awaitRounds()
		}
	}
	clients.assertNothingNoticed()
}

func TestPlainClientsNoticeNothingOfMoves(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, spares: 1})
	clients := startPlainClients(c, rig.Patience)
	awaitRounds := clients.keepPlaying(playPipeline)
	for _, groups := range []int{3, 1} {
		c.BeginSlowMove(groups, time.Second)
		c.AwaitSettled()
		c.RemoveSpareGroups()
		for _, router := range clients.routers {
			router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) {
				assert.Equal(t, agentapi.RouterStatus{Ready: true, Nodes: groups}, *status)
			})
		}
		awaitRounds()
	}
	clients.assertNothingNoticed()
}

// counter holds what a key can be by now: each increment that was acknowledged has counted once, and each that failed at most once.
type counter struct{ least, most atomic.Int64 }

func (c *counter) play(conn *traffic.Conn, _ int) error {
	const depth = 10
	if err := conn.Send(strings.Repeat("incr count 1 0 0 1\r\n", depth)); err != nil {
		return err
	}
	for range depth {
		reply, err := conn.Line()
		least, most := c.least.Load(), c.most.Add(1)
		if strings.HasPrefix(reply, "SERVER_ERROR") {
			continue
		}
		value, _ := strconv.ParseInt(reply, 10, 64)
		if err != nil || value <= least || value > most {
			return fmt.Errorf("an increment has given %q, not %d to %d (%w)", reply, least+1, most, err)
		}
		c.least.Store(value)
		c.most.Store(value)
	}
	return nil
}

// killBeforeItReplies ends a master whose slave has increments of which the router has heard nothing.
func (c *counter) killBeforeItReplies(master *member) (heal func()) {
	reopen, slave := master.cache.valve(master.relayedPod().boundIP, "127.0.0.1").Shut(), master.group.Slaves()[0].ConnectServer()
	rig.Await(master.t, func(t *assert.CollectT) {
		content, _ := slave.Content("set", "count")
		value, _ := strconv.ParseInt(strings.TrimSpace(strings.Join(content, "")), 10, 64)
		assert.Greater(t, value, c.least.Load())
	})
	master.Kill()
	master.relayedPod().frontLink.Reject()() // The replies that were held up are lost.
	reopen()
	return master.Start
}

func TestPlainClientsGetNoOldValueAndNoDoubledWriteWhenMastersAreLost(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{relayed: true})
	clients := startPlainClients(c, 3*time.Second)
	var count counter
	awaitRounds := clients.keepPlaying(count.play)
	for _, strike := range []func(*member) func(){count.killBeforeItReplies, killContainer, killServer, replacePod, (*member).Freeze} {
		awaitRounds()
		master := g.Master()
		heal := strike(master)
		g.AwaitMasterOtherThan(master)
		awaitRounds()
		heal()
		c.AwaitWhole()
	}
	awaitRounds()
	assertNone(t, history.Check(clients.Finish()))
}
