//go:build integration

package replication

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// longOutage outlasts a session, and every lease.
const longOutage = 12 * time.Second

func TestAWholeGroupOutlivesZooKeeperAndItsData(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, g := startGroup(t, layout{size: size, ownZooKeeper: true})
		master, items, clients := g.Master(), c.Stock(smallStock), startWriters(c)
		entries := c.ring.seen(0).entries

		c.ZooKeeper.Stop()
		clients.KeepWriting(longOutage)
		items.RequireAt(g.Members...)

		c.ZooKeeper.Wipe(t)
		clients.AwaitWrites(busyKeys)
		c.Register()
		znodes := c.Znodes()
		rig.Await(t, func(t *assert.CollectT) {
			require.NotNil(t, znodes.Stat(t, "/arcus_repl/group_list/"+c.code+"/"+g.name+"/record"))
			require.Equal(t, entries, znodes.List(t, c.ringPath()))
		})
		c.AwaitWhole()
		items.RequireAt(g.Members...)

		// The record that has come back is good for a failover.
		master.KillServer()
		items.RequireAt(g.AwaitMasterOtherThan(master))
		clients.AssertNothingLost()
	})
}
