//go:build integration

package conformance

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/process"
	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// The agent replicates no server before this minor version, so nothing here is asked of one.
const recordedMinorVersion = 15

// lone is a server as it runs behind the agent's front: on a Unix socket, without ZooKeeper.
type lone struct {
	*testing.T
	conn *net.UnixConn
	// port is given to the server, and must stay closed.
	port         int
	minorVersion int
}

func startLone(t *testing.T, command []string) *lone {
	// The path of t.TempDir may be too long for a socket.
	dir, err := os.MkdirTemp("", "arcus")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s, socket := &lone{T: t, port: rig.Port(t)}, filepath.Join(dir, "socket")
	running, err := process.Start(slices.Concat(command, []string{"-s", socket, "-p", fmt.Sprint(s.port), "-m", "256"}), nil, io.Discard)
	require.NoError(t, err)
	t.Cleanup(running.Kill)
	rig.Await(t, func(c *assert.CollectT) {
		s.conn, err = net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
		require.NoError(c, err)
	})
	t.Cleanup(func() { _ = s.conn.Close() })
	_, err = fmt.Sscanf(s.ask(t, "version"), "VERSION 1.%d", &s.minorVersion)
	require.NoError(t, err)
	if s.minorVersion < recordedMinorVersion {
		t.Skip("the server in ARCUS_HOME is too old for replication")
	}
	return s
}

var trailerReply = regexp.MustCompile(`ERROR (no matching|unknown) command\r\n$`)

// ask sends lines, and returns the lines of their replies joined by "|".
func (s *lone) ask(t require.TestingT, lines ...string) string {
	replies, err := commands.Exchange(s.conn, []byte(strings.Join(lines, "\r\n")+"\r\n"))
	require.NoError(t, err)
	return strings.ReplaceAll(strings.TrimSpace(trailerReply.ReplaceAllString(string(replies), "")), "\r\n", "|")
}

// TestLoneServer covers what a generated stream leaves out, as it depends on time or chance.
func TestLoneServer(t *testing.T) {
	command := rig.ArcusCommand(t)
	for name, run := range map[string]func(*lone){
		"opens no port":                            opensNoPort,
		"answers a client that has half closed":    answersAfterHalfClose,
		"ends a batch that lacks data or a pipe":   endsUnfinishedBatches,
		"hangs up on an endless line":              hangsUpOnEndlessLine,
		"stores by a CAS value once":               storesByCAS,
		"flushes after a delay":                    flushesAfterDelay,
		"lets a flush replace one that is not due": replacesDelayedFlush,
		"picks some members of a set at random":    picksAtRandom,
		"scans by pattern and type":                scansSelectively,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(startLone(t, command))
		})
	}
}

func opensNoPort(s *lone) {
	_, err := new(net.Dialer).DialContext(s.Context(), "tcp", rig.Loopback(s.port))
	assert.Error(s, err)
}

func answersAfterHalfClose(s *lone) {
	_, err := io.WriteString(s.conn, "set k 0 0 1\r\nx\r\nget k\r\nget unfini")
	require.NoError(s, err)
	require.NoError(s, s.conn.CloseWrite())
	replies, err := io.ReadAll(s.conn)
	require.NoError(s, err)
	assert.Equal(s, "STORED\r\nVALUE k 0 1\r\nx\r\nEND\r\n", string(replies))
}

func endsUnfinishedBatches(s *lone) {
	assert.Equal(s, "CLIENT_ERROR bad data chunk", s.ask(s, "set k 0 0 900"))
	assert.Regexp(s, `^RESPONSE 2\|NOT_FOUND\|ERROR .*\|PIPE_ERROR bad error$`, s.ask(s, "lop delete k 0 pipe"))
	assert.Equal(s, "NOT_FOUND", s.ask(s, "lop delete k 0"))
}

func hangsUpOnEndlessLine(s *lone) {
	_, err := commands.Exchange(s.conn, []byte("set "+strings.Repeat("k", 1<<20)))
	require.Error(s, err)
	assert.NotErrorIs(s, err, os.ErrDeadlineExceeded)
}

func storesByCAS(s *lone) {
	var token uint64
	_, err := fmt.Sscanf(s.ask(s, "set k 0 0 1", "x", "gets k"), "STORED|VALUE k 0 1 %d", &token)
	require.NoError(s, err)
	swap := fmt.Sprint("cas k 0 0 1 ", token)
	assert.Equal(s, "STORED|EXISTS|VALUE k 0 1|y|END", s.ask(s, swap, "y", swap, "z", "get k"))
}

func flushesAfterDelay(s *lone) {
	awaitMiss := func(key string) {
		rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "END", s.ask(c, "get "+key)) })
	}
	assert.Equal(s, "1|2|OK|NOT_FOUND|3|VALUE a:early 0 1|1|END",
		s.ask(s, "incr a:early 1 0 0 1", "incr b:k 1 0 0 2", "flush_prefix a 4", "flush_prefix c 4", "incr a:late 1 0 0 3", "get a:early"))
	awaitMiss("a:early")
	assert.Equal(s, "END|OK|VALUE b:k 0 1|2|END", s.ask(s, "get a:late", "flush_all 4", "get b:k"))
	awaitMiss("b:k")
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "4|5", s.ask(c, "incr b:k 1 0 0 4", "incr b:k 1")) }, "what is stored afterwards stays")
}

func replacesDelayedFlush(s *lone) {
	assert.Equal(s, "OK|OK|1|2", s.ask(s, "flush_all 3", "flush_all", "incr kept 1 0 0 1", "incr clock 1 0 4 2"))
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "END", s.ask(c, "get clock")) })
	assert.Equal(s, "2", s.ask(s, "incr kept 1"))
}

func picksAtRandom(s *lone) {
	for member := range strings.SplitSeq("abcdefgh", "") {
		require.Contains(s, s.ask(s, "sop insert k 1 create 0", member), "STORED")
	}
	first := s.ask(s, "sop get k 2")
	assert.Regexp(s, `^VALUE 0 2\|1 .\|1 .\|END$`, first)
	rig.Await(s, func(c *assert.CollectT) { assert.NotEqual(c, first, s.ask(c, "sop get k 2")) })
	assert.Regexp(s, `\|DELETED\|ATTR count=5\|END$`, s.ask(s, "sop get k 3 delete", "getattr k count"))
}

func scansSelectively(s *lone) {
	require.Equal(s, "1|1|CREATED|CREATED", s.ask(s, "incr a:1 1 0 0 1", "incr a:* 1 0 0 1", "lop create a:22 0 0 0", "bop create b:1 0 0 0"))
	for options, want := range map[string][]string{
		"type A":          {"a:1 K 0", "a:* K 0", "a:22 L 0", "b:1 B 0"},
		"type B":          {"b:1 B 0"},
		"match ?:1":       {"a:1 K 0", "b:1 B 0"},
		`match a:\*`:      {"a:* K 0"},
		"match a* type L": {"a:22 L 0"},
	} {
		var found []string
		for cursor := ""; cursor != "0"; {
			page := strings.Split(s.ask(s, fmt.Sprintf("scan key 0%s count 2000 %s", cursor, options)), "|")
			found, cursor = append(found, page[1:len(page)-1]...), strings.Fields(page[0])[2]
		}
		assert.ElementsMatch(s, want, found, options)
	}
	assert.Equal(s, "CLIENT_ERROR bad item type|CLIENT_ERROR bad pattern string|CLIENT_ERROR invalid cursor.|CLIENT_ERROR bad command line format",
		s.ask(s, "scan key 0 type X", `scan key 0 match a\b`, "scan key x", "scan key 0 count"))
}
