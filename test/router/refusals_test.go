//go:build integration

package router

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestAdminCommandsReachNoNode(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, routed.Options{})
	only, c := s.addTap(), s.connect()
	for _, command := range []string{
		"shutdown", "shutdown 0", "config memlimit 1", "config verbosity", "scan key 0", "scan prefix 0", "scrub", "scrub stale", "zkensemble get",
		"zkensemble rejoin", "stats cachedump 1 1", "stats reset", "stats detail on", "dump stop", "cmdlog stats", "lqdetect stats", "reload auth",
		"replication switchover", "  shutdown",
	} {
		assert.Regexp(t, "^CLIENT_ERROR .*stops at the router", c.ask(command+"\r\n"), command)
	}
	// These would give a node a line of the client's making, if the router passed on what it had not understood.
	for _, hidden := range []string{
		"set k 0 0 abc\r\nshutdown\r\n", "set k 0 0 1\r\nxyzshutdown\r\n", "lop insert k bad 8\r\nshutdown\r\n", "get k\nshutdown\n",
		"lop insert k 0 1 pipe\r\nx\r\nshutdown\r\n", "set " + strings.Repeat("k", 16_001) + " 0 0 8\r\nshutdown\r\n",
	} {
		assert.Contains(t, traffic.Converse(t, s.router.Address, hidden), "stops at the router", "%.100q", hidden)
	}
	c.store("last")
	heard := only.requests()
	require.Contains(t, heard, "set last")
	assert.NotRegexp(t, "shutdown|config|scan|scrub|zkensemble|dump|reset|detail|cmdlog|lqdetect|reload|replication", heard)
}

func TestOtherProtocolsAreRefused(t *testing.T) {
	newScene(t).each(map[string]func(*scene){"binary": refusesBinary, "meta": refusesMeta, "HTTP": hangsUpOnHTTP, "quit": endsAtQuit})
}

func refusesBinary(s *scene) {
	c, noop := s.connect(), "\x80\x0a"+strings.Repeat("\x00", 22)
	c.send(noop)
	reply := []byte(c.Rest())
	require.Greater(s, len(reply), 24)
	assert.Equal(s, "\x81\x0a", string(reply[:2]))
	assert.NotZero(s, binary.BigEndian.Uint16(reply[6:]), "the status")
	assert.Len(s, reply[24:], int(binary.BigEndian.Uint32(reply[8:])))
	assert.Contains(s, string(reply[24:]), "text protocol")
}

func refusesMeta(s *scene) {
	c := s.connect()
	hits := c.store("meta")
	for _, request := range []string{"mg meta v", "ms meta 11 T0\r\ndelete meta", "md meta", "ma meta", "mn", "me meta"} {
		assert.Contains(s, c.ask(request+"\r\n"), "CLIENT_ERROR the meta protocol is not supported", request)
		c.expect(get("meta"), hits)
	}
}

// A web page can have a browser post commands to a port.
func hangsUpOnHTTP(s *scene) {
	for _, method := range []string{"GET", "POST", "PUT"} {
		c := s.connect()
		c.send(method + " / HTTP/1.1\r\nHost: localhost\r\n\r\n" + set("posted", "x"))
		assert.NotContains(s, c.Rest(), stored)
	}
	s.connect().expect(get("posted"), end)
}

func endsAtQuit(s *scene) {
	c := s.connect()
	c.send(set("before", "x") + "quit\r\n" + set("behind", "x"))
	assert.Equal(s, stored, c.Rest())
	assert.Equal(s, hit("before", "x")+end, traffic.Converse(s, s.router.Address, get("before", "behind")))
}

func TestARouterThatCannotWorkSaysWhyAndEnds(t *testing.T) {
	t.Parallel()
	secret, other := routed.NewTLS(t), routed.NewTLS(t)
	for cause, flags := range map[string][]string{
		"service-code":    {"--service-code="},
		"(?i)connections": {"--max-connections=0"},
		"(?i)memory":      {"--memory-bytes=67108863"},
		"(?i)value":       {"--memory-bytes=67108864", "--max-value-bytes=4194305"},
		"(?i)key":         {"--tls-cert", secret.File("tls.crt")},
		"does not match":  {"--tls-cert", secret.File("tls.crt"), "--tls-key", other.File("tls.key")},
		"(?i)client":      append(secret.Flags(), "--tls-require-client-cert"),
		"absent.crt":      append(secret.Flags(), "--tls-client-ca", secret.File("absent.crt")),
		"agent.json":      {"--auth-file", secret.File("ca.crt")},
	} {
		r := routed.Launch(t, append([]string{"--zookeeper", rig.Loopback(rig.Port(t)), "--service-code", "code"}, flags...)...)
		assert.NotZero(t, r.AwaitExit(), flags)
		assert.Regexp(t, cause, r.Log(), flags)
	}
}
