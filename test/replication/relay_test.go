//go:build integration

package replication

import (
	"flag"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

var lateness = flag.Duration("lateness", 3*time.Second, "how long the latest client keeps a ring after the number of groups has changed")

func TestAClientThatKeepsTheOldRingIsRelayed(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, spares: 1, migration: fullSpeed()})
	items, clients, removed := c.Stock(movingStock), newLightWorkload(c), c.Groups[1]
	clients.patient = true
	clients.Follow(0, true)
	clients.Follow(math.MaxInt64, true)
	clients.Accumulate(math.MaxInt64)
	clients.AwaitWrites(2 * busyKeys)

	c.Scale(3)
	clients.KeepWriting(*lateness)
	c.BeginMove(1)
	c.AwaitSettled()
	for _, m := range removed.Members {
		m.Terminate()
	}
	relayed := map[*member]float64{}
	for _, m := range removed.Members {
		relayed[m] = m.Metric(t, relayedRequests)
	}
	clients.KeepWriting(*lateness)
	items.RequireAt(removed.Members...)
	for _, m := range removed.Members {
		assert.Greater(t, m.Metric(t, relayedRequests), relayed[m], "%s", m)
	}
	items.RequireSpread()
	clients.AssertNothingLost()
	clients.AssertNoFailure()

	for _, m := range removed.Members {
		assert.Zero(t, m.AwaitExit())
	}
	assert.Nil(t, c.Znodes().Stat(t, "/arcus_repl/group_list/"+c.code+"/"+removed.name+"/record"))
}

func TestARelayedClientNoticesNothingOfTheOwnersSwitchovers(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2})
	front, clients := c.Groups[0].Master(), newWorkload(c, 1)
	clients.patient = true
	for range 3 {
		clients.Pester(front)
	}
	for range 4 {
		clients.AwaitWrites(2 * busyKeys)
		switchOver(c.Groups[1])
	}
	for _, replaced := range []*member{c.Groups[1].Slaves()[0], c.Groups[1].Master()} {
		startAgain := terminate(replaced)
		startAgain()
		c.AwaitWhole()
	}
	clients.AwaitWrites(2 * busyKeys)
	assert.Positive(t, front.Metric(t, relayedRequests))
	clients.AssertNothingLost()
	clients.AssertNoFailure()
}

func TestALateClientsFlushesReachTheNewOwners(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{spares: 2})
	left, late := c.Stock(movingStock), g.Master().Connect()
	// The prefix of an item of the stock is its type.
	flush := func(kind string) (flushed stock) {
		require.Equal(t, []string{"OK"}, late.Must("flush_prefix "+kind))
		flushed = left.Where(func(key string) bool { return kindOf(key) == kind })
		left = left.Without(flushed)
		return flushed
	}
	requireGone := func(flushed stock) {
		t.Helper()
		for _, m := range c.Members() {
			require.Zero(t, flushed.CountInServerOf(m), "flushed items at %s", m)
		}
	}

	c.BeginSlowMove(3, briefly)
	lists := left.Where(func(key string) bool { return kindOf(key) == "lop" })
	rig.Await(t, func(t *assert.CollectT) { assert.Positive(t, lists.CountInServerOf(c.Groups[1].Members[0])) })
	flushed := flush("lop")
	c.AwaitSettled()
	requireGone(flushed)

	requireGone(flush("bop"))
	left.RequireSpread()
	require.Equal(t, []string{"OK"}, late.Must("flush_all"))
	requireGone(left)
}

func TestTheCheckerFindsOldValuesWhenAgentsIgnoreWhoOwnsAKey(t *testing.T) {
	t.Parallel()
	// A late client deletes moved items at their former owner, and a prompt one reads them at the new.
	readAfterLateDeletions := func(t *testing.T, agent string) (reads, breached []history.Op) {
		c, former := startGroup(t, layout{agent: agent, spares: 1, migration: fullSpeed()})
		r, prompt := newRecorder(t), c.NewClient(rig.Patience)
		keys := movingKeys(1, 2, 25, func(number int) string { return keyOf("moved", number) })
		for _, key := range keys {
			r.Do(prompt.Ask, history.Op{Key: key, Action: history.Begin})
			r.Do(prompt.Ask, history.Op{Key: key, Action: history.Add})
		}
		c.Scale(2)
		for _, key := range keys {
			r.Do(prompt.at(former.Master().Address()), history.Op{Key: key, Action: history.Delete})
			reads = append(reads, r.Do(prompt.Ask, history.Op{Key: key, Action: history.Read}))
		}
		r.AssertNoFailure()
		for _, breach := range history.Check(r.History()) {
			breached = append(breached, breach.Op)
		}
		return reads, breached
	}
	_, breached := readAfterLateDeletions(t, sharedLab(t).agent)
	assert.Empty(t, breached)
	reads, breached := readAfterLateDeletions(t, unfencedAgent(t))
	assert.Equal(t, reads, breached)
}
