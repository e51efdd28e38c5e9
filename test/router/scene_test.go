//go:build integration

package router

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// patient is a timeout beyond a test's own. No busy machine brings it about, and what is answered has not waited for it.
const patient = "--timeout=5m"

// scene is a cache with a router.
type scene struct {
	*testing.T
	*routed.Cache
	router *routed.Router
}

// newScene has three bare servers, and runs beside the other tests.
func newScene(t *testing.T, flags ...string) *scene {
	t.Parallel()
	return sceneOf(t, routed.Options{Nodes: 3}, flags...)
}

func sceneOf(t *testing.T, options routed.Options, flags ...string) *scene {
	c := routed.StartCache(t, options)
	return &scene{t, c, c.StartRouter(append([]string{patient}, flags...)...)}
}

// each runs cases one after the other, since each would take longer to set up than to run.
func (s *scene) each(cases map[string]func(*scene)) {
	for name, run := range cases {
		s.Run(name, func(t *testing.T) { run(&scene{t, s.Cache, s.router}) })
	}
}

func (s *scene) awaitNodes(count, unreachable int) {
	s.Helper()
	s.router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) {
		assert.Equal(t, []int{count, unreachable}, []int{status.Nodes, status.Unreachable}, "nodes, and those unreachable: %+v", status)
	})
}

func (s *scene) count(series string) int { return int(s.router.Metric(s, "arcus_router_"+series)) }

func (s *scene) awaitEnded(reason string, count int) {
	s.Helper()
	s.router.AwaitMetric(fmt.Sprintf("arcus_router_connections_ended_total{reason=%q}", reason), count)
}

// client is one connection.
type client struct {
	*traffic.Conn
	t      testing.TB
	socket net.Conn
}

func (s *scene) over(socket net.Conn) client {
	return client{traffic.Over(s, socket, rig.Patience), s, socket}
}

func (s *scene) connectTo(address string) client { return s.over(traffic.Socket(s, "tcp", address)) }

func (s *scene) connect() client { return s.connectTo(s.router.Address) }

func (c client) send(requests string) {
	c.t.Helper()
	require.NoError(c.t, c.Send(requests))
}

func (c client) expect(requests, replies string) {
	c.t.Helper()
	require.NoError(c.t, c.Expect(requests, replies))
}

// ask returns the lines of one reply, joined by "|" and without an END.
func (c client) ask(request string) string {
	c.t.Helper()
	c.send(request)
	reply, err := c.Reply()
	require.NoError(c.t, err, "%.100q", request)
	return strings.Join(reply, "|")
}

// awaitStored sets a key until that succeeds.
func (c client) awaitStored(key, value string) {
	c.t.Helper()
	rig.Await(c.t, func(t *assert.CollectT) {
		require.NoError(t, c.Send(set(key, value)))
		reply, err := c.Line()
		require.NoError(t, err)
		assert.Equal(t, "STORED", reply)
	})
}

const stored, end = "STORED\r\n", "END\r\n"

func set(key, value string) string {
	return fmt.Sprintf("set %s 0 0 %d\r\n%s\r\n", key, len(value), value)
}

func get(keys ...string) string { return "get " + strings.Join(keys, " ") + "\r\n" }

// listing spells a command whose keys are its data.
func listing(command, rest string, keys ...string) string {
	list := strings.Join(keys, " ")
	return strings.TrimSpace(fmt.Sprintf("%s %d %d %s", command, len(list), len(keys), rest)) + "\r\n" + list + "\r\n"
}

func hit(key, value string) string {
	return fmt.Sprintf("VALUE %s 0 %d\r\n%s\r\n", key, len(value), value)
}

func numbered(prefix string, count int) (keys []string) {
	for i := range count {
		keys = append(keys, fmt.Sprint(prefix, i))
	}
	return keys
}

// store gives each key its name for a value, and returns the reply to a get of them all.
func (c client) store(keys ...string) string {
	c.t.Helper()
	var sets, hits strings.Builder
	for _, key := range keys {
		sets.WriteString(set(key, key))
		hits.WriteString(hit(key, key))
	}
	c.expect(sets.String(), strings.Repeat(stored, len(keys)))
	return hits.String() + end
}

// tap is a further node in the ring, whose connections a test can listen to, hold up and cut.
type tap struct {
	*rig.Proxy
	t    testing.TB
	node *routed.Node
	// keys are some that it owns.
	keys    []string
	replies rig.Valve

	mu    sync.Mutex
	heard strings.Builder
}

func (s *scene) addTap() *tap {
	p, link := &tap{t: s, node: s.StartNode()}, rig.Loopback(rig.Port(s))
	rig.StartLink(s, link, p.node.Address, func(string) (forth, back *rig.Valve) { return new(rig.Valve), &p.replies })
	p.Proxy = rig.StartRelay(s, func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", link)
		return tapped{conn, p}, err
	})
	s.List(p.Address)
	s.awaitNodes(len(s.Ring().Shares()), 0)
	p.keys = s.KeysOf(p.Address, 10)
	c := s.connect()
	defer c.Close()
	c.expect(get(p.keys...), end) // The router has connected.
	return p
}

type tapped struct {
	net.Conn
	tap *tap
}

func (c tapped) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	c.tap.heard.Write(data[:n])
	return n, err
}

// requests returns all that has been passed on to the node.
func (p *tap) requests() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.heard.String()
}

// hold sends requests, and returns when the node has got a part of them. Its replies wait until they are released.
func (p *tap) hold(c client, requests, part string) (release func()) {
	p.t.Helper()
	release, before := p.replies.Shut(), len(p.requests())
	c.send(requests)
	rig.Await(p.t, func(t *assert.CollectT) { assert.Contains(t, p.requests()[before:], part) })
	return release
}
