//go:build integration

package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// smallStock is for the tests that are not about size.
const smallStock = 1000

// survive strikes the master of the moment with each blow in turn, under load, and lets the group become whole in between.
func survive(t *testing.T, blows ...func(master *member) (heal func())) {
	forEachSize(t, func(t *testing.T, size int) {
		c, g := startGroup(t, layout{size: size})
		count := 5000
		if onRealServer() {
			count = 100_000
		}
		items, clients := c.Stock(count), startWriters(c)
		for _, strike := range blows {
			master := g.Master()
			heal := strike(master)
			successor := g.AwaitMasterOtherThan(master)
			clients.AwaitWrites(busyKeys)
			heal()
			c.AwaitWhole()
			items.RequireAt(successor)
		}
		items.RequireAt(g.Slaves()...)
		clients.AssertNothingLost()
	})
}

func killServer(m *member) (heal func()) {
	m.KillServer()
	return all()
}

func killContainer(m *member) (heal func()) {
	m.KillContainer()
	return all()
}

func replacePod(m *member) (heal func()) {
	m.Kill()
	return m.ReplacePod
}

func terminate(m *member) (heal func()) {
	m.Terminate()
	require.Zero(m.t, m.AwaitExit())
	return m.ReplacePod
}

func TestKeysAndWritesSurviveKilledMasters(t *testing.T) {
	survive(t, killServer, killContainer, replacePod, killServer, killServer, killContainer)
}

func TestKeysAndWritesSurviveFrozenMasters(t *testing.T) {
	survive(t, (*member).Freeze, (*member).FreezeServer, (*member).Freeze)
}

func TestKeysAndWritesSurviveTerminatedMasters(t *testing.T) {
	survive(t, terminate, terminate, terminate)
}

func TestAGroupOfThreeSurvivesTwoFailoversInARow(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{size: 3})
	items, clients := c.Stock(smallStock), startWriters(c)

	first := g.Master()
	first.Kill()
	second := g.AwaitMasterOtherThan(first)
	second.Kill()
	last := g.AwaitMasterOtherThan(second)
	clients.AwaitWrites(busyKeys)
	items.RequireAt(last)
	assert.Empty(t, g.Slaves())
	assert.InDelta(t, 1, last.Metric(t, "arcus_replication_failovers_total"), 0)

	first.Start()
	second.Start()
	c.AwaitWhole()
	items.RequireAt(first, second)
	clients.AssertNothingLost()
}

func TestASlaveTakesOverThoughItsZooKeeperServerIsLostToo(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{relayed: true})
	master, items := g.Master(), c.Stock(smallStock)
	defer loseNodeWithZooKeeper(master)()
	items.RequireAt(g.AwaitMasterOtherThan(master))
}

func TestASwitchoverKeepsEveryMemberInSync(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, g := startGroup(t, layout{size: size})
		items, clients := c.Stock(smallStock), startWriters(c)
		const rounds = 4
		for range rounds {
			former := g.Master()
			switchOver(g)
			reply, err := former.Connect().Ask("set refused 0 0 1\r\nx")
			require.NoError(t, err)
			named, redirected := redirection(reply)
			assert.True(t, redirected, "%q", reply)
			assert.Equal(t, g.Master().Address(), named)
			clients.AwaitWrites(busyKeys)
		}

		var switchovers float64
		for _, m := range g.Members {
			switchovers += m.Metric(t, "arcus_replication_switchovers_total")
			assert.Zero(t, m.Status(t).Restarts, "%s", m)
			assert.Empty(t, m.Connect().Must("get refused"))
		}
		assert.InDelta(t, rounds, switchovers, 0)
		rig.CheckMetrics(t, g.Master().Metrics(t))
		items.RequireAt(g.Members...)
		clients.AssertNothingLost()
	})
}

// switchOver moves a whole group's master, and waits until the group is whole again.
func switchOver(g *group) {
	master := g.Master()
	answer, err := master.SwitchOver(rig.Patience)
	require.NoError(master.t, err)
	require.Equal(master.t, "OK", answer)
	g.AwaitMasterOtherThan(master)
	g.cache.AwaitWhole()
}

// restartInTurn replaces each pod as a rolling update does: the slaves first.
func restartInTurn(g *group) {
	for _, m := range append(g.Slaves(), g.Master()) {
		startAgain := terminate(m)
		startAgain()
		g.cache.AwaitWhole()
	}
}

func TestAFrozenSlaveIsDroppedAndLaterRefilled(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, g := startGroup(t, layout{size: size})
		master, items, clients := g.Master(), c.Stock(smallStock), startWriters(c)
		for round, freeze := range []func(*member) func(){(*member).Freeze, (*member).FreezeServer} {
			slave := g.Slaves()[round%(size-1)]
			thaw := freeze(slave)
			g.AwaitUnlisted(slave)
			clients.AwaitWrites(busyKeys)
			assert.InDelta(t, round+1, master.Metric(t, "arcus_replication_slaves_dropped_total"), 0)

			thaw()
			c.AwaitWhole()
			require.Same(t, master, g.Master())
			items.RequireAt(slave)
		}
		switchOver(g) // A refilled slave then has to show the writes that it missed.
		clients.AssertNothingLost()
	})
}

func TestAWhollyLostGroupStartsAgainEmpty(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(*member){"at its addresses": (*member).Start, "at others": (*member).ReplacePod} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, g := startGroup(t, layout{})
			items, clients := c.Stock(smallStock), startWriters(c)
			g.killAll()
			assert.NotEmpty(t, c.Znodes().List(t, c.ringPath()), "the group has left the ring")

			for _, m := range g.Members {
				restart(m)
			}
			c.AwaitWhole()
			clients.AwaitWrites(busyKeys)
			for _, m := range g.Members {
				assert.Zero(t, items.CountAt(m))
			}
			assertNone(t, history.Check(clients.Finish()))
		})
	}
}

func TestAnAgentWithAnotherKeyCannotUseTheMirrorPort(t *testing.T) {
	t.Parallel()
	c := newCache(t, layout{})
	g := c.Groups[0]
	master, stranger := g.Members[0], g.Members[1]
	master.SetMirrorKey("the key of this cache, which is long enough")
	master.Start()
	master.AwaitPhase(agentapi.Joined)
	items := c.Stock(smallStock)

	stranger.SetMirrorKey("the key of another cache, which is as long")
	stranger.Start()
	rig.Await(t, func(t *assert.CollectT) { assert.Regexp(t, `(?i)\b(key|secret)\b`, stranger.Status(t).Obstacle) })
	assert.NotEqual(t, agentapi.Joined, stranger.Status(t).Phase)
	assert.Equal(t, listing{master: master.Address()}, g.Listing())
	assert.Empty(t, stranger.ConnectServer().Must("get "+keyOf("stock", 0)))
	assert.NotContains(t, stranger.Status(t).Obstacle, "the key of")
	items.RequireAt(master)

	stranger.SetMirrorKey("the key of this cache, which is long enough")
	c.AwaitWhole()
	items.RequireAt(stranger)
	rig.Await(t, func(t *assert.CollectT) { assert.Empty(t, stranger.Status(t).Obstacle) })
}
