//go:build integration

package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	movedKeys       = "arcus_replication_moved_keys_total"
	relayedRequests = "arcus_front_relayed_requests_total"
)

// tour is the numbers of groups that a cache of two goes through. Each step adds or removes several.
var tour = []int{4, 1, 3}

func TestEachKeyMovesOnceAndIsKept(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 2, migration: fullSpeed()})
	items := c.Stock(smallStock)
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
