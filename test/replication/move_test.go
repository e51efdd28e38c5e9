//go:build integration

package replication

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	movedKeys       = "arcus_replication_moved_keys_total"
	relayedRequests = "arcus_front_relayed_requests_total"
)

// tour is the numbers of groups that a cache of two goes through. Each step adds or removes several.
var tour = []int{4, 1, 3}

// movingStock is smaller than other stocks, since it is counted in each server after each move.
const movingStock = 300

// briefly is how long a slow move copies. It leaves a test the time to see that, and to strike.
const briefly = 3 * time.Second

func TestEachKeyMovesOnceAndIsKept(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, size: 3, migration: fullSpeed()})
	items := c.Stock(movingStock)
	for _, groups := range tour {
		from, sent := c.groups, c.Total(t, movedKeys)
		moving := len(items.Moving(from, groups).numbers)
		c.BeginMove(groups)
		c.AwaitSettled()
		items.RequireSpread()
		items.RequireAt(c.Members()...)
		assert.Equal(t, moving, c.Total(t, movedKeys)-sent, "keys sent from %d to %d groups", from, groups)

		outcomes := c.AwaitOutcomes(1)
		require.Len(t, outcomes, 1)
		outcome := outcomes[0]
		assert.Equal(t, []int{from, groups, moving}, []int{int(outcome.FromGroups), int(outcome.ToGroups), int(outcome.Moved.Keys)})
		assert.Empty(t, outcome.Failure)
		c.RemoveSpareGroups()
	}
}

func TestClientsNoticeNothingOfMoves(t *testing.T) {
	t.Parallel()
	for size, steps := range map[int][]int{1: {3, 1}, 2: tour} {
		t.Run(fmt.Sprint("groups of ", size), func(t *testing.T) {
			t.Parallel()
			c := startCache(t, layout{groups: 2, spares: steps[0] - 2, size: size})
			items, clients := c.Stock(movingStock), startMixedClients(c)
			for _, groups := range steps {
				c.BeginSlowMove(groups, time.Second)
				c.AwaitSettled()
				items.RequireSpread()
				rig.Await(t, func(t *assert.CollectT) { assert.Positive(t, c.Total(t, relayedRequests)) })
				c.RemoveSpareGroups()
				clients.KeepWriting(shortLag)
			}
			clients.AssertNothingLost()
			clients.AssertNoFailure()
			if size == 1 {
				return
			}

			for _, g := range c.Groups {
				master := g.Master()
				master.Kill()
				g.AwaitMasterOtherThan(master)
			}
			items.RequireAt(c.Groups[0].Master())
			clients.AssertNothingLost()
		})
	}
}

// One connection changes and reads all items again and again, so writes meet the copies of their keys, and the switch.
func TestPipelinedWritesRunOnceAndInOrderThroughMoves(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, spares: 2, migration: fullSpeed()})
	items, conn, round := c.Stock(50), c.Groups[0].Master().Connect(), 0
	var want history.Item
	changeAll := func() {
		time.Sleep(pace)
		round++
		token := history.Token(round)
		ops := []history.Op{{Action: history.Add, Token: token}, {Action: history.Read}}
		if round%20 == 1 {
			ops, want = slices.Insert(ops, 0, history.Op{Action: history.Delete}, history.Op{Action: history.Begin, Token: token}), history.Item{Begun: token}
		}
		want.Added = append(want.Added, token)
		items.pipeline(conn, func(number int) []history.Op {
			for i := range ops {
				ops[i].Key = keyOf("stock", number)
			}
			return slices.Clone(ops)
		}, func(_ int, op history.Op, reply []string) {
			outcome, item := interpret(op, reply)
			if outcome != history.Done || op.Action == history.Read && !isItem(op.Key, item, want) {
				t.Fatalf("in round %d %q got %q, and the item is to be %v", round, requestFor(op), reply, want)
			}
		})
	}
	for _, groups := range tour {
		c.BeginSlowMove(groups, time.Second)
		for began := time.Now(); len(c.ring.seen(0).groups) != groups; changeAll() {
			require.Less(t, time.Since(began), rig.Patience, "the ring does not change")
		}
		for range 5 {
			changeAll()
		}
		c.AwaitSettled()
		changeAll()
		c.RemoveSpareGroups()
	}
}

func TestItemsKeepTheirLifetimesThroughAMove(t *testing.T) {
	t.Parallel()
	const seconds = 1000
	c := startCache(t, layout{spares: 1, migration: fullSpeed()})
	keys := movingKeys(1, 2, 50, func(number int) string { return keyOf("mortal", number) })
	conn, stored := c.Groups[0].Master().Connect(), time.Now()
	for _, key := range keys {
		conn.Must(requestFor(history.Op{Key: key, Action: history.Begin, Token: 1}))
		conn.Must(fmt.Sprintf("setattr %s expiretime=%d", key, seconds))
	}
	leftAt := func(server func(string) []string, key string) (left float64) {
		_, err := fmt.Sscanf(server("getattr " + key + " expiretime")[0], "ATTR expiretime=%f", &left)
		require.NoError(t, err)
		return left
	}
	// A copy that got the whole lifetime anew would not show before some of it has passed.
	rig.Await(t, func(t *assert.CollectT) { assert.Less(t, leftAt(conn.Must, keys[len(keys)-1]), seconds-2.0) })

	c.Scale(2)
	for _, m := range c.Groups[1].Members {
		server := m.ConnectServer()
		for _, key := range keys {
			left := leftAt(server.Must, key)
			assert.Less(t, left, seconds-1.0, "%s at %s", key, m)
			// Servers count in whole seconds, and each copy gives up to 2 s away.
			assert.Greater(t, left, seconds-time.Since(stored).Seconds()-6, "%s at %s", key, m)
		}
	}
}

func TestWithoutMigrationMovedKeysAreMissedAndNeverComeBack(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, spares: 1})
	items, clients := c.Stock(movingStock), startMixedClients(c)
	moved, front := items.Moving(2, 3), c.Groups[0].Master()
	c.BeginMove(3)
	c.WatchOwnership(c.Znodes(), c.isSettled)
	c.BeginMove(2) // The former owners have had no time to purge.
	assert.Zero(t, moved.CountAt(front))
	c.AwaitSettled()
	assert.Zero(t, moved.CountAt(front))
	items.Without(moved).RequireSpread()

	c.BeginMove(3)
	c.AwaitSettled()
	clients.KeepWriting(shortLag)
	assert.Zero(t, c.Total(t, movedKeys))
	assert.Empty(t, c.AwaitOutcomes(0))
	assertNone(t, history.Check(clients.Finish()))
	clients.AssertNoFailure()
}

func TestAMoveGoesOnWithWhatItHasWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, spares: 1, size: 1, migration: &agentapi.Migration{TimeLimitSeconds: 3}})
	items, clients := c.Stock(movingStock), startMixedClients(c)
	c.BeginSlowMove(3, time.Minute)
	c.AwaitSettled()
	outcome := c.AwaitOutcomes(1)[0]
	assert.NotEmpty(t, outcome.Failure)
	assert.Positive(t, outcome.Moved.Keys)

	moved := items.Moving(2, 3)
	items.Without(moved).RequireSpread()
	assert.Less(t, moved.CountAt(c.Groups[2].Master()), len(moved.numbers))
	for _, m := range c.Groups[2].Strangers() {
		assert.Zero(t, moved.CountInServerOf(m), "%s", m)
	}
	clients.KeepWriting(shortLag)
	assertNone(t, history.Check(clients.Finish()))
	clients.AssertNoFailure()
}

func TestAGroupOfOneWaitsForALateSuccessor(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{size: 1})
	former, items, clients := g.Master(), c.Stock(movingStock), newLightWorkload(c)
	clients.patient = true
	clients.Follow(0, false)
	clients.Accumulate(0)

	former.Terminate()
	clients.KeepWriting(11 * time.Second) // The master of a larger group would have given up.
	successor := g.NewMember()
	c.Register()
	successor.Start()
	require.Zero(t, former.AwaitExit())
	g.Members = g.Others(former)
	c.AwaitWhole()
	clients.AwaitWrites(busyKeys)
	items.RequireAt(successor)
	clients.AssertNothingLost()
	clients.AssertNoFailure()
}
