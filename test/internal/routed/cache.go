// Package routed runs the router on loopback, in front of a plain cache. The test plays the operator and the kubelet.
// A package that uses it needs rig.Main as its TestMain.
package routed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

var (
	sharedZooKeeper = rig.Shared(rig.StartZooKeeper)
	server          = rig.Shared(rig.ArcusCommand)
	serverWithSASL  = rig.Shared(rig.SASLCommand)
	agent           = rig.Shared(func(t testing.TB) string { return rig.Build(t, "cmd/arcus-agent") })
)

// Options describe a cache. By default its nodes are bare servers, which the test enters in the ring and takes out of it.
type Options struct {
	Nodes int
	// Agents run the servers, which then join the ring by themselves and scrub what they do not own.
	Agents bool
	// Users brings Agents with it. Nodes and routers follow its file.
	Users *Users
	// ZooKeeper is nil for the one that all tests share.
	ZooKeeper *rig.ZooKeeper
}

// Cache is a service code.
type Cache struct {
	Options
	Code string
	// All holds each node that has been started, whether or not it is in the ring.
	All    []*Node
	t      testing.TB
	znodes *rig.Znodes
}

// StartCache returns one whose nodes are all in the ring. They are those of ARCUS_HOME, else stand-ins.
func StartCache(t testing.TB, options Options) *Cache {
	t.Helper()
	c := &Cache{Options: options, t: t, Code: fmt.Sprint("cache", rig.Port(t))}
	if c.Agents = c.Agents || c.Users != nil; c.ZooKeeper == nil {
		c.ZooKeeper = sharedZooKeeper(t)
	}
	c.znodes = rig.OpenZnodes(t, c.ZooKeeper.Address(), zookeeper.DialDirect)
	c.register()
	for range c.Nodes {
		if n := c.StartNode(); !c.Agents {
			c.List(n.Address)
		}
	}
	return c
}

func (c *Cache) register() {
	var nodes []registry.Node
	for _, n := range c.All {
		nodes = append(nodes, registry.Node{Name: fmt.Sprint("localhost:", n.port)})
	}
	var access zookeeper.Access
	if c.Users != nil {
		access = registry.AccessFor(&c.Users.Auth, false)
	}
	target := zookeeper.Target{Address: c.ZooKeeper.Address(), Dial: zookeeper.DialDirect, Access: func() zookeeper.Access { return access }}
	// Caches that start side by side race for the parents that they share.
	rig.Await(c.t, func(t *assert.CollectT) {
		session, err := target.Open(context.Background())
		require.NoError(t, err)
		defer session.Close()
		_, err = registry.Claim{Service: registry.Service{Session: session, Code: c.Code}, Owner: "test/" + c.Code}.Register(context.Background(), nodes)
		require.NoError(t, err)
	})
}

// RingPath is the znode whose children are the ring.
func (c *Cache) RingPath() string { return "/arcus/cache_list/" + c.Code }

func (c *Cache) entry(address string) string { return c.RingPath() + "/" + address + "-localhost" }

// List enters an address in the ring: that of a bare server, or of a relay to one.
func (c *Cache) List(address string) {
	rig.Await(c.t, func(t *assert.CollectT) { c.znodes.Add(t, c.entry(address)) })
}

// Unlist undoes List.
func (c *Cache) Unlist(address string) { c.znodes.Remove(c.t, c.entry(address)) }

// Ring is that of the entries in ZooKeeper now. Its owners are addresses.
func (c *Cache) Ring() ring.Ring {
	var addresses []string
	for _, entry := range c.znodes.List(c.t, c.RingPath()) {
		addresses = append(addresses, entry[:len(entry)-len("-localhost")])
	}
	return ring.New(addresses)
}

// KeysOf returns keys that an address in the ring owns now.
func (c *Cache) KeysOf(address string, count int) (keys []string) {
	owners := c.Ring()
	require.Contains(c.t, owners.Shares(), address)
	for i := 0; len(keys) < count; i++ {
		if key := fmt.Sprint("key", i); owners.Owner(key) == address {
			keys = append(keys, key)
		}
	}
	return keys
}

// Node is a server, with or without an agent.
type Node struct {
	*rig.Process
	Address         string
	cache           *Cache
	port, agentPort int
}

// StartNode adds one. A bare server stays outside the ring until it is listed.
func (c *Cache) StartNode() *Node {
	c.t.Helper()
	n := &Node{cache: c, port: rig.Port(c.t)}
	n.Address, c.All = rig.Loopback(n.port), append(c.All, n)
	if c.Agents {
		n.agentPort = rig.Port(c.t)
		c.register()
	}
	n.Start()
	return n
}

// Start brings a node that has ended back, empty, and waits until it serves.
func (n *Node) Start() {
	c := n.cache
	c.t.Helper()
	if !c.Agents {
		n.Process = rig.StartListener(c.t, "tcp", n.Address, slices.Concat(server(c.t), []string{"-l", "127.0.0.1", "-p", strconv.Itoa(n.port), "-m", "256"}))
		return
	}
	dir := rig.ShortTempDir(c.t)
	tuning := filepath.Join(dir, "tuning.json")
	require.NoError(c.t, os.WriteFile(tuning, []byte(`{"memlimit": 256, "connections": 1024}`), 0o600))
	command := server
	if c.Users != nil {
		command = serverWithSASL
	}
	n.Process = rig.Start(c.t, slices.Concat([]string{
		agent(c.t), "memcached", "--host", "localhost", "--port", strconv.Itoa(n.port),
		"--listen", rig.Loopback(n.agentPort), "--tuning-file", tuning, "--scratch-dir", dir,
	}, c.flags(), []string{"--"}, command(c.t), []string{"-l", "127.0.0.1", "-o", "2000"}), agentapi.PodIPsVariable+"=127.0.0.1")
	n.AwaitCurrent()
}

// flags are those that agents and routers have in common.
func (c *Cache) flags() []string {
	flags := []string{"--zookeeper", c.ZooKeeper.Server, "--service-code", c.Code}
	if c.Users != nil {
		flags = append(flags, "--auth-file", c.Users.Path)
	}
	return flags
}

// Status asks a node's agent.
func (n *Node) Status(t require.TestingT) *agentapi.Status {
	status, err := agentapi.FetchStatus(context.Background(), agentapi.Timeout, dialer(rig.Loopback(n.agentPort)))
	require.NoError(t, err)
	return status
}

// AwaitCurrent waits until a node with an agent is in the ring, and goes by the users as last published.
func (n *Node) AwaitCurrent() {
	n.cache.t.Helper()
	rig.Await(n.cache.t, func(t *assert.CollectT) {
		status := n.Status(t)
		assert.Equal(t, agentapi.Joined, status.Phase)
		if users := n.cache.Users; users != nil {
			assert.Equal(t, users.Revision, status.Auth.Applied)
		}
	})
}
