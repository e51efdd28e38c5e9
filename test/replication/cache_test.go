//go:build integration

package replication

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// layout describes a cache. The zero value is one group of two, on the shared ZooKeeper.
type layout struct {
	groups, size int
	// relayed sends what agents say to each other and to ZooKeeper through links that a test can cut.
	relayed bool
	// ownZooKeeper is for a test that stops it.
	ownZooKeeper bool
	// agent is another program than the lab's.
	agent       string
	tuning      agentapi.Tuning
	serverFlags []string
}

// cache is a service code. Its members share port numbers, as pods do.
type cache struct {
	layout
	t         testing.TB
	ZooKeeper *rig.ZooKeeper
	Groups    []*group
	code      string
	ports     struct{ front, mirror, http, zookeeper int }
	valves    sync.Map
	ring      *ringLog
}

type group struct {
	cache   *cache
	name    string
	Members []*member
}

// startCache returns a cache whose groups are whole.
func startCache(t testing.TB, l layout) *cache {
	t.Helper()
	c := newCache(t, l)
	for _, m := range c.Members() {
		m.Start()
	}
	c.AwaitWhole()
	return c
}

// startGroup is startCache for one group.
func startGroup(t testing.TB, l layout) (*cache, *group) {
	t.Helper()
	c := startCache(t, l)
	return c, c.Groups[0]
}

// newCache registers a cache, and starts none of its members.
func newCache(t testing.TB, l layout) *cache {
	t.Helper()
	lab := sharedLab(t)
	l.groups, l.size, l.agent = cmp.Or(l.groups, 1), cmp.Or(l.size, 2), cmp.Or(l.agent, lab.agent)
	l.tuning = agentapi.Tuning{Memlimit: cmp.Or(l.tuning.Memlimit, 256), Connections: cmp.Or(l.tuning.Connections, 1024)}
	c := &cache{layout: l, t: t, ZooKeeper: lab.zookeeper}
	if l.ownZooKeeper {
		c.ZooKeeper = rig.StartZooKeeper(t)
	}
	c.ports.front, c.ports.mirror, c.ports.http, c.ports.zookeeper = rig.Port(t), rig.Port(t), rig.Port(t), rig.Port(t)
	c.code = fmt.Sprint("cache", c.ports.front)
	for i := range l.groups {
		g := &group{cache: c, name: fmt.Sprint("g", i)}
		for ordinal := range l.size {
			g.Members = append(g.Members, newMember(g, fmt.Sprintf("test-%s-%d", g.name, ordinal)))
		}
		c.Groups = append(c.Groups, g)
	}
	c.Register()
	c.ring = followRing(c)
	return c
}

// Members returns those of all groups.
func (c *cache) Members() (all []*member) {
	for _, g := range c.Groups {
		all = append(all, g.Members...)
	}
	return all
}

// Register makes the znodes that the operator would.
func (c *cache) Register() {
	var nodes []registry.Node
	for _, m := range c.Members() {
		nodes = append(nodes, registry.Node{Name: hostPort(m.host, c.ports.front), Group: m.group.name})
	}
	rig.Await(c.t, func(t *assert.CollectT) {
		session, err := zookeeper.Dial(context.Background(), c.ZooKeeper.Address(), zookeeper.DialDirect)
		require.NoError(t, err)
		defer session.Close()
		claim := registry.Claim{Service: registry.Service{Session: session, Code: c.code, Replicated: true}, Owner: "test/" + c.code}
		_, err = claim.Register(context.Background(), nodes)
		require.NoError(t, err)
	})
}

func (c *cache) ringPath() string { return "/arcus_repl/cache_list/" + c.code }

// Znodes opens a session of the test's own.
func (c *cache) Znodes() *rig.Znodes {
	return rig.OpenZnodes(c.t, c.ZooKeeper.Address(), zookeeper.DialDirect)
}

// AwaitWhole waits until each group has a master, and all its other members are slaves in sync.
func (c *cache) AwaitWhole() {
	c.t.Helper()
	rig.Await(c.t, func(t *assert.CollectT) {
		for _, g := range c.Groups {
			g.requireWhole(t)
		}
	})
}

func (g *group) requireWhole(t require.TestingT) {
	listed := g.Listing()
	for _, m := range g.Members {
		role, status := agentapi.Slave, m.Status(t)
		if m.Address() == listed.master {
			role = agentapi.Master
			require.InDelta(t, len(g.Members)-1, m.Metric(t, "arcus_replication_slaves"), 0, "slaves of %s", m)
		} else {
			require.Contains(t, listed.slaves, m.Address(), "%s: %+v", m, status)
		}
		require.Equal(t, []any{agentapi.Joined, role}, []any{status.Phase, status.Role}, "%s: %+v", m, status)
		require.Positive(t, m.Metric(t, "arcus_replication_serving"), "%s does not serve", m)
	}
	require.Len(t, listed.slaves, len(g.Members)-1)
}

// Listing returns what the ring last said about the group.
func (g *group) Listing() listing { return g.cache.ring.seen(0).groups[g.name] }

// at returns the member that has an address now, or nil.
func (g *group) at(address string) *member {
	if i := slices.IndexFunc(g.Members, func(m *member) bool { return m.Address() == address }); i >= 0 {
		return g.Members[i]
	}
	return nil
}

// Master waits until the ring names one.
func (g *group) Master() *member {
	g.cache.t.Helper()
	return g.AwaitMasterOtherThan(nil)
}

// AwaitMasterOtherThan returns the successor of a master, once the ring names it.
func (g *group) AwaitMasterOtherThan(former *member) (master *member) {
	g.cache.t.Helper()
	g.cache.ring.await(func(v *view) bool {
		master = g.at(v.groups[g.name].master)
		return master != nil && master != former
	}, "%s has no master other than %s", g.name, former)
	return master
}

// AwaitUnlisted waits until the ring has no entry of a member.
func (g *group) AwaitUnlisted(m *member) {
	g.cache.t.Helper()
	g.cache.ring.await(func(v *view) bool { return !v.lists(m.Address()) }, "%s stays listed", m)
}

// Slaves returns the members that the ring names as such.
func (g *group) Slaves() []*member {
	listed := g.Listing().slaves
	return slices.DeleteFunc(slices.Clone(g.Members), func(m *member) bool { return !slices.Contains(listed, m.Address()) })
}

// Others returns the members but one.
func (g *group) Others(but *member) []*member {
	return slices.DeleteFunc(slices.Clone(g.Members), func(m *member) bool { return m == but })
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
