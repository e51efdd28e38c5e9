//go:build integration

package replication

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func converse(t *testing.T, m *member, text string) string {
	t.Helper()
	return traffic.Converse(t, m.Address(), text)
}

// onOneGroup runs cases one after the other, since each would take longer to set up than to run.
func onOneGroup(t *testing.T, cases map[string]func(*testing.T, *group)) {
	t.Parallel()
	_, g := startGroup(t, layout{})
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(t, g) })
	}
}

func TestTheFrontsOwnReplies(t *testing.T) {
	onOneGroup(t, map[string]func(*testing.T, *group){
		"commands that would break the group": refusesAdminCommands,
		"the binary protocol":                 refusesBinary,
		"lines and values past the limits":    refusesWhatIsTooLarge,
		"a slave runs nothing behind a write": redirectsForGood,
		"keys with line breaks":               keepsRepliesApart,
	})
}

func refusesAdminCommands(t *testing.T, g *group) {
	for _, command := range []string{"shutdown", "zkensemble set 127.0.0.1:1", "config max_list_size 60000", "scrub stale"} {
		assert.Regexp(t, "^CLIENT_ERROR .* is refused in a replicated cache\r\nVERSION ", converse(t, g.Master(), command+"\r\nversion\r\n"))
	}
	assert.Regexp(t, "^ERROR .*\r\n$", converse(t, g.Master(), "frobnicate key\r\nquit\r\nversion\r\n"))
	assert.Contains(t, converse(t, g.Slaves()[0], "replication switchover\r\n"), "CLIENT_ERROR this node is not the master")
	assert.Zero(t, g.Master().Status(t).Restarts)
}

func refusesBinary(t *testing.T, g *group) {
	const noop, notSupported = 0x0a, 0x83
	request := make([]byte, 24)
	request[0], request[1], request[15] = 0x80, noop, 7
	reply := []byte(converse(t, g.Master(), string(request)))
	require.Greater(t, len(reply), 24)
	assert.Equal(t, []int{0x81, noop, notSupported, len(reply) - 24, 7},
		[]int{int(reply[0]), int(reply[1]), int(binary.BigEndian.Uint16(reply[6:])), int(binary.BigEndian.Uint32(reply[8:])), int(reply[15])})
	assert.Contains(t, string(reply[24:]), "use the text protocol")
}

func refusesWhatIsTooLarge(t *testing.T, g *group) {
	assert.Empty(t, converse(t, g.Master(), "delete "+strings.Repeat("k", 30_000)+"\r\nversion\r\n"))
	assert.Empty(t, converse(t, g.Master(), "get"+strings.Repeat(" key", 300_000)+"\r\n"))
	assert.Equal(t, "END\r\n", converse(t, g.Master(), "get"+strings.Repeat(" key", 200_000)+"\r\n"))

	// As on the server, the old value goes too.
	huge := fmt.Sprintf("set old 0 0 1\r\nx\r\nset old 0 0 2000000\r\n%s\r\nget old\r\n", strings.Repeat("v", 2_000_000))
	assert.Equal(t, "STORED\r\nCLIENT_ERROR object too large for cache\r\nEND\r\n", converse(t, g.Master(), huge))
	assert.Equal(t, "END\r\n", converse(t, g.Slaves()[0], "get old\r\n"))
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{tuning: agentapi.Tuning{Connections: 20}})
	const limit = 20 + 10 // Loopback gets ten more, as on the server.
	first := traffic.Socket(t, "tcp", g.Master().Address())
	rig.Await(t, func(t *assert.CollectT) { // The last scrape may still be hanging up.
		stats, err := commands.Exchange(first, []byte("stats\r\n"))
		require.NoError(t, err)
		assert.Contains(t, string(stats), "STAT curr_connections 1\r")
	})
	for range limit - 1 {
		traffic.Socket(t, "tcp", g.Master().Address())
	}
	n, err := traffic.Socket(t, "tcp", g.Master().Address()).Read(make([]byte, 1))
	assert.Zero(t, n)
	require.ErrorIs(t, err, io.EOF)

	_, err = io.WriteString(first, "stats\r\nstats settings\r\nquit\r\n")
	require.NoError(t, err)
	stats, err := io.ReadAll(first)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)STAT curr_connections 30\r.*STAT maxconns 20\r`, string(stats))
}

func redirectsForGood(t *testing.T, g *group) {
	slave, redirect := g.Slaves()[0], "REPL_SLAVE "+g.Master().Address()+"\r\n"
	assert.Equal(t, "END\r\n"+redirect, converse(t, slave, "get k\r\nset k 0 0 1\r\nx\r\nget k\r\n"))
	assert.Equal(t, redirect, converse(t, slave, "delete k noreply\r\nget k\r\n"))
	assert.Equal(t, redirect, converse(t, slave, "lop get k 0 delete\r\n"))
	assert.Equal(t, "RESPONSE 2\r\nNOT_FOUND\r\n"+redirect+"PIPE_ERROR bad error\r\n",
		converse(t, slave, "sop exist k 1 pipe\r\nx\r\nsop insert k 1 create 0 0 0 pipe\r\nx\r\nsop insert k 1\r\ny\r\n"))
	patient := slave.Connect()
	for range 2 {
		assert.Equal(t, redirect, ask(t, patient, "set k 0 0 1\r\nx")+"\r\n")
	}
	assert.Equal(t, "NOT_FOUND\r\n", converse(t, g.Master(), "getattr k\r\n"))
}

// The server repeats these keys in its reply, where they could pass for another client's.
func keepsRepliesApart(t *testing.T, g *group) {
	const key = "a\r\nEND\r\nSTORED"
	assert.Equal(t, "VALUE "+key+" NOT_FOUND\r\nEND\r\nEND\r\n", converse(t, g.Master(), fmt.Sprintf("bop mget %d 1 0..9 1\r\n%s\r\nget k\r\n", len(key), key)))
	assert.Zero(t, g.Master().Status(t).Restarts)
}

func TestClientsThatDoNotReadOrDoNotFinishCostLittleAndHoldUpNobody(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{tuning: agentapi.Tuning{Memlimit: 512, Connections: 1000}})
	master, large := g.Master(), strings.Repeat("v", 500_000)
	good := master.Connect()
	good.Must(fmt.Sprintf("set large 0 0 %d\r\n%s", len(large), large))
	good.Must("set small 0 0 1\r\nx")

	// Were all of this held, it would be gigabytes.
	for range 50 {
		for _, text := range []string{
			strings.Repeat("get small\r\n", 10) + strings.Repeat("get large\r\n", 100),
			"get" + strings.Repeat(" large", 5) + "\r\n",
			"set unfinished 0 0 900000\r\n" + large,
			"get" + strings.Repeat(" key", 250_000),
		} {
			conn := traffic.Socket(t, "tcp", master.Address())
			go func() { _, _ = io.WriteString(conn, text) }() // It may be cut off.
			assert.Equal(t, []string{"STORED"}, good.Must("set small 0 0 1\r\nx"))
		}
		assert.Equal(t, large, good.Must("get large")[1])
	}
	good.Must(fmt.Sprintf("set large 0 0 %d\r\n%s", len(large), strings.ToUpper(large)))
	assert.Equal(t, strings.ToUpper(large), g.Slaves()[0].Connect().Must("get large")[1])
	rig.Await(t, func(t *assert.CollectT) {
		assert.Positive(t, master.Metric(t, "arcus_front_clients_dropped_total"))
		assert.Less(t, master.Metric(t, "arcus_front_buffer_bytes"), 16e6)
	})
	t.Logf("the agent took %.0f MiB", rig.PeakMemory(master.AgentPID()))
	assert.Zero(t, master.Status(t).Restarts)
}

// Replies that are too large to be held are asked for again, which must not show a write that came behind.
func TestLargeRepliesKeepTheirPlaceInAPipeline(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{})
	var requests, want strings.Builder
	for round := range 5 {
		value := strings.Repeat(fmt.Sprint(round), 400_000)
		fmt.Fprintf(&requests, "set k 0 0 %d\r\n%s\r\nget missing\r\n%sappend k 0 0 1\r\nx\r\n", len(value), value, strings.Repeat("get k\r\n", 8))
		fmt.Fprintf(&want, "STORED\r\nEND\r\n%sSTORED\r\n", strings.Repeat(fmt.Sprintf("VALUE k 0 %d\r\n%s\r\nEND\r\n", len(value), value), 8))
	}
	element := strings.Repeat("e", 16_000)
	for count := 1; count <= 60; count++ {
		fmt.Fprintf(&requests, "lop insert list -1 %d create 0 0 0 noreply\r\n%s\r\n", len(element), element)
		if count%10 == 0 {
			requests.WriteString(strings.Repeat("lop get list 0..-1\r\n", 8) + "delete missing\r\n")
			reply := fmt.Sprintf("VALUE 0 %d\r\n%sEND\r\n", count, strings.Repeat(fmt.Sprintf("%d %s\r\n", len(element), element), count))
			want.WriteString(strings.Repeat(reply, 8) + "NOT_FOUND\r\n")
		}
	}
	assert.Empty(t, commands.Difference([]byte(want.String()), []byte(converse(t, g.Master(), requests.String()))))
}
