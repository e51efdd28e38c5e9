//go:build integration

// Package conformance checks what the operator assumes of an ARCUS server. It runs against the one in
// ARCUS_HOME, else the stand-in; where the two differ, the stand-in is wrong.
package conformance

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/process"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	cacheList = "/arcus/cache_list/code"
	mappings  = "/arcus/cache_server_mapping/"
)

type scene struct {
	*testing.T
	command  []string
	ensemble zookeeper.Address
	znodes   *rig.Znodes
	log      io.Writer
}

func TestServer(t *testing.T) {
	runScenes(t, rig.ArcusCommand(t), map[string]func(*scene){
		"joins by host name and leaves on SIGTERM":           joinsAndLeaves,
		"exits without a usable registration":                exitsWithoutRegistration,
		"prefers a mapping by IP address":                    prefersMappingByAddress,
		"exits when ZooKeeper is away at start":              exitsWithoutZooKeeper,
		"cannot restart while its old entry lasts":           cannotRestartOverOldEntry,
		"is thrown out by a hyphen in its address":           isThrownOutByHyphen,
		"pauses when its entry is deleted":                   pausesWhenDelisted,
		"exits or pauses when its session expires":           reactsToExpiry,
		"tries again when ZooKeeper never answers":           retriesUnansweredHandshake,
		"scrubs by our ring, on request and by time":         scrubsByOurRing,
		"stores, expires and flushes":                        storesItems,
		"changes memlimit only with room to spare":           changesMemlimit,
		"limits connections, except from loopback":           limitsConnections,
		"answers about items as recorded":                    answersAboutItems,
		"raises its CAS with each write but no new lifetime": raisesCAS,
		"hides the reserved prefix":                          hidesTheReservedPrefix,
		"shows whether it has CAS":                           showsWhetherItHasCAS,
		"lists all keys, and the coldest first":              listsKeys,
		"is filled outside the ring and then joins":          joinsFromStaging,
		"counts what it serves":                              countsWhatItServes,
		"logs commands, and cuts long ones":                  logsCommands,
		"tells of prefixes and large values unread":          tellsOfItemsUnread,
		"refuses bad flags":                                  refusesBadFlags,
	})
}

func runScenes(t *testing.T, command []string, scenes map[string]func(*scene)) {
	zk := rig.StartZooKeeper(t)
	for name, run := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &scene{T: t, command: command, ensemble: zk.Chroot(t), log: io.Discard}
			s.znodes = rig.OpenZnodes(t, s.ensemble, zookeeper.DialDirect)
			s.znodes.Add(t, cacheList)
			run(s)
		})
	}
}

type server struct {
	*process.Process
	port int
}

// mapped returns a port whose node is mapped by host name. Loopback's reverse lookup gives "localhost".
func (s *scene) mapped() int {
	port := rig.Port(s)
	s.znodes.Add(s, fmt.Sprintf("%slocalhost:%d/code", mappings, port))
	return port
}

func (s *scene) start(port int, env []string, args ...string) server {
	argv := slices.Concat(s.command, []string{"-l", "127.0.0.1", "-p", strconv.Itoa(port), "-z", s.ensemble.String(), "-o", "10"}, args)
	running, err := process.Start(argv, env, s.log)
	require.NoError(s, err)
	s.Cleanup(running.Kill)
	return server{running, port}
}

func (s *scene) join(args ...string) (server, *arcus.Conn) {
	running := s.start(s.mapped(), nil, args...)
	return running, rig.ConnectArcus(s, running.port)
}

func (s server) entry() string { return rig.Loopback(s.port) + "-localhost" }

func (s *scene) awaitPaused(conn *arcus.Conn) {
	rig.Await(s, func(c *assert.CollectT) {
		paused, err := conn.Paused(s.Context())
		require.NoError(c, err)
		assert.True(c, paused)
	})
}

// ask sends a command from a source address and returns the first line of the reply, or "" for none.
func (s *scene) ask(from string, port int, command string) string {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	conn, err := dialer.DialContext(s.Context(), "tcp", rig.Loopback(port))
	require.NoError(s, err)
	s.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, command+"\r\n")
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return strings.TrimSpace(line)
}
