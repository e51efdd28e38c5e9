//go:build integration

package replication

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// A deletion that goes past the front is what an eviction on one server looks like.
func TestServersThatEvictSeparately(t *testing.T) {
	onOneGroup(t, map[string]func(*testing.T, *group){
		"a write that misses on the master deletes on the slave": deletesWhatTheMasterLacks,
		"what the master makes replaces what the slave kept":     replacesWhatTheSlaveKept,
		"what the slave lacks is copied again":                   repairsWhatTheSlaveLacks,
		"what clients read is kept warm on the slave":            warmsWhatIsRead,
		"a failed write spares what cannot be copied":            sparesUnreadable,
		"elements that are picked at random":                     mirrorsRandomPicks,
	})
}

func ask(t require.TestingT, conn *traffic.Conn, request string) string {
	reply, err := conn.Ask(request)
	require.NoError(t, err)
	return strings.Join(reply, ";")
}

func deletesWhatTheMasterLacks(t *testing.T, g *group) {
	front, server, slave := g.Master().Connect(), g.Master().ConnectServer(), g.Slaves()[0].Connect()
	for _, write := range []string{
		"replace gone 0 0 1\r\n2", "append gone 0 0 1\r\n2", "cas gone 0 0 1 1\r\n2", "incr gone 1", "touch gone 0", "delete gone", "bop insert gone 1 1\r\n2",
	} {
		front.Must("set gone 0 0 1\r\n1")
		server.Must("delete gone")
		require.Regexp(t, "^NOT_", ask(t, front, write))
		assert.Empty(t, slave.Must("get gone"), write)
	}
}

func replacesWhatTheSlaveKept(t *testing.T, g *group) {
	front, server, slave := g.Master().Connect(), g.Master().ConnectServer(), g.Slaves()[0].Connect()
	for _, c := range [][3]string{
		{"lop insert kept 0 1 create 0 0 0\r\n1", "lop insert kept 0 1 create 0 0 0\r\n2", "lop get kept 0..-1"},
		{"set kept 0 0 3\r\n100", "incr kept 1 0 0 5", "get kept"},
		{"set kept 0 0 1\r\n1", "add kept 0 0 1\r\n2", "get kept"},
		{"set kept 0 0 1\r\n1", "mop create kept 0 0 0", "getattr kept"},
	} {
		front.Must(c[0])
		server.Must("delete kept")
		front.Must(c[1])
		assert.Equal(t, front.Must(c[2]), slave.Must(c[2]), c[1])
		front.Must("delete kept")
	}

	front.Must("sop create kept 0 0 0")
	server.Must("delete kept")
	front.Must("set kept 0 0 1\r\n2")
	assert.NotRegexp(t, "type=set", ask(t, slave, "getattr kept"))
	rig.Await(t, func(t *assert.CollectT) { assert.Equal(t, "VALUE kept 0 1;2", ask(t, slave, "get kept")) })
}

func repairsWhatTheSlaveLacks(t *testing.T, g *group) {
	front, slave := g.Master().Connect(), g.Slaves()[0].ConnectServer()
	front.Must("lop insert lacked -1 1 create 0 0 0\r\n1")
	slave.Must("delete lacked")
	front.Must("lop insert lacked -1 1 create 0 0 0\r\n2")
	rig.Await(t, func(t *assert.CollectT) {
		reply := ask(t, slave, "lop get lacked 0..-1")
		assert.Equal(t, "VALUE 0 2;1 1;1 2", reply)
	})
	assert.Positive(t, g.Master().Metric(t, "arcus_replication_repairs_total"))
}

// That the slave reads such a key shows in its asking for one that it has lost.
func warmsWhatIsRead(t *testing.T, g *group) {
	front, slave := g.Master().Connect(), g.Slaves()[0].ConnectServer()
	for kind, create := range map[string]string{
		"set": "set %s 0 0 1", "lop": "lop insert %s 0 1 create 0 0 0", "sop": "sop insert %s 1 create 0 0 0",
		"mop": "mop insert %s f 1 create 0 0 0", "bop": "bop insert %s 1 1 create 0 0 0",
	} {
		key := "hot-" + kind
		front.Must(fmt.Sprintf(create, key) + "\r\nx")
		slave.Must("delete " + key)
		rig.Await(t, func(t *assert.CollectT) {
			assert.Equal(t, ask(t, front, traffic.ReadAll(kind, key)), ask(t, slave, traffic.ReadAll(kind, key)))
		})
	}
}

func sparesUnreadable(t *testing.T, g *group) {
	g.Master().Connect().Must("lop create hidden 0 0 0 unreadable")
	assert.Equal(t, "RESPONSE 2\r\nSTORED\r\nTYPE_MISMATCH\r\nEND\r\nTYPE_MISMATCH\r\n", converse(t, g.Master(),
		"lop insert hidden 0 1 pipe\r\nx\r\nbop insert hidden 1 1 getrim\r\nx\r\nset hidden 0 0 50000\r\n"+strings.Repeat("v", 50_000)+"\r\n"))
	assert.Equal(t, "ATTR count=1", ask(t, g.Slaves()[0].Connect(), "getattr hidden count"))
}

func mirrorsRandomPicks(t *testing.T, g *group) {
	front, slave := g.Master().Connect(), g.Slaves()[0].Connect()
	for i := range 50 {
		front.Must(fmt.Sprintf("sop insert picked 2 create 0 0 0\r\n%02d", i))
	}
	for range 5 {
		require.Contains(t, converse(t, g.Master(), "sop get picked 10 drop\r\n"), "DELETED")
		want, err := front.Content("sop", "picked")
		require.NoError(t, err)
		got, err := slave.Content("sop", "picked")
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	assert.Equal(t, "NOT_FOUND", ask(t, slave, "getattr picked"))
}

func TestACASTokenIsGoodOnlyOnTheServerThatGaveIt(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{})
	tokenAt := func(conn *traffic.Conn) string { return strings.Fields(conn.Must("gets k")[0])[4] }
	former := g.Master().Connect()
	former.Must("set k 0 0 1\r\n1")
	token := tokenAt(former)
	require.Equal(t, tokenAt(g.Master().ConnectServer()), tokenAt(g.Slaves()[0].ConnectServer()), "the servers count alike")

	switchOver(g)
	master := g.Master().Connect()
	assert.Equal(t, "EXISTS", ask(t, master, "cas k 0 0 1 "+token+"\r\n2"))
	assert.Equal(t, "STORED", ask(t, master, "cas k 0 0 1 "+tokenAt(master)+"\r\n3"))
	assert.Equal(t, "VALUE k 0 1;3", ask(t, former, "get k"))
}

func TestADelayedFlushOutlivesItsMaster(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{})
	master, slave := g.Master(), g.Slaves()[0]
	slave.Kill()
	g.AwaitUnlisted(slave)
	conn := master.Connect()
	conn.Must("set doomed:k 0 0 1\r\nx")
	conn.Must("set spared:k 0 0 1\r\nx")
	conn.Must("flush_prefix doomed 8")

	slave.Start()
	c.AwaitWhole()
	master.Kill()
	successor := g.AwaitMasterOtherThan(master).Connect()
	rig.Await(t, func(t *assert.CollectT) {
		assert.Equal(t, "VALUE spared:k 0 1;x", ask(t, successor, "get doomed:k spared:k"))
	})
}

func TestSlavesAgreeOnWritesThatReachedOnlyOneOfThem(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{size: 3, relayed: true})
	master, slaves := g.Master(), g.Slaves()
	master.Connect().Must("set k 0 0 3\r\nold")
	ahead := slaves[0].ConnectServer()

	heal := master.StallTo(slaves[1])
	var writing sync.WaitGroup
	defer writing.Wait()
	conn := master.Connect()
	writing.Go(func() { _, _ = conn.Ask("set k 0 0 3\r\nnew") }) // It is never acknowledged.
	rig.Await(t, func(t *assert.CollectT) { assert.Equal(t, "VALUE k 0 3;new", ask(t, ahead, "get k")) })
	master.Kill()

	successor := g.AwaitMasterOtherThan(master)
	defer heal()
	successor.Connect().Must("set other 0 0 1\r\nx")
	rig.Await(t, func(t *assert.CollectT) { assert.Len(t, g.Slaves(), 1) })
	assert.Equal(t, successor.Connect().Must("get k"), g.Slaves()[0].Connect().Must("get k"))
}
