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
	// spares are further groups that start with those, and own no keys.
	spares int
	// migration is nil if keys are not copied when they change groups.
	migration *agentapi.Migration
	// relayed sends what agents say to each other and to ZooKeeper through links that a test can cut.
	relayed bool
	// ownZooKeeper is for a test that stops it.
	ownZooKeeper bool
	// agent is another program than the lab's.
	agent       string
	tuning      agentapi.Tuning
	serverFlags []string
}

// cache is a service code. Its members share port numbers, as pods do. Its layout follows what the test asks for.
type cache struct {
	layout
	t         testing.TB
	ZooKeeper *rig.ZooKeeper
	// Groups have pods. Not all of them need own keys.
	Groups []*group
	// steady is how many groups own keys however far a move has got.
	steady int
	code   string
	ports  struct{ front, mirror, http, zookeeper int }
	valves sync.Map
	ring   *ringLog
}

type group struct {
	cache   *cache
	number  int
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
	c := &cache{layout: l, t: t, ZooKeeper: lab.zookeeper, steady: l.groups}
	if l.ownZooKeeper {
		c.ZooKeeper = rig.StartZooKeeper(t)
	}
	c.ports.front, c.ports.mirror, c.ports.http, c.ports.zookeeper = rig.Port(t), rig.Port(t), rig.Port(t), rig.Port(t)
	c.code = fmt.Sprint("cache", c.ports.front)
	for range l.groups + l.spares {
		c.newGroup()
	}
	c.Register()
	c.ring = followRing(c)
	return c
}

func (c *cache) newGroup() *group {
	g := &group{cache: c, number: len(c.Groups), name: groupName(len(c.Groups))}
	for range c.size {
		g.NewMember()
	}
	c.Groups = append(c.Groups, g)
	return g
}

func groupName(number int) string { return fmt.Sprint("g", number) }

// NewMember adds one that has not been started.
func (g *group) NewMember() *member {
	m := newMember(g, fmt.Sprintf("test-%s-%d", g.name, len(g.Members)))
	g.Members = append(g.Members, m)
	return m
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
	wanted := &agentapi.Layout{Groups: int32(c.groups), NodesPerGroup: int32(c.size), Migration: c.migration}
	c.asOperator(func(t require.TestingT, claim registry.Claim, seen registry.Handovers) {
		_, err := claim.Register(context.Background(), nodes)
		require.NoError(t, err)
		require.NoError(t, claim.SetLayout(context.Background(), seen, wanted))
	})
}

// asOperator repeats a step until it succeeds.
func (c *cache) asOperator(step func(t require.TestingT, claim registry.Claim, seen registry.Handovers)) {
	c.t.Helper()
	rig.Await(c.t, func(t *assert.CollectT) {
		session, err := zookeeper.Dial(context.Background(), c.ZooKeeper.Address(), zookeeper.DialDirect)
		require.NoError(t, err)
		defer session.Close()
		claim := registry.Claim{Service: registry.Service{Session: session, Code: c.code, Replicated: true}, Owner: "test/" + c.code}
		seen, err := claim.Handovers(context.Background())
		require.NoError(t, err)
		step(t, claim, seen)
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
	addresses := map[agentapi.Role][]string{}
	for _, m := range g.Members {
		status := m.Status(t)
		require.Equal(t, agentapi.Joined, status.Phase, "%s: %+v", m, status)
		if addresses[status.Role] = append(addresses[status.Role], m.Address()); status.Role == agentapi.Master {
			require.InDelta(t, len(g.Members)-1, m.Metric(t, "arcus_replication_slaves"), 0, "slaves of %s", m)
		}
		require.Positive(t, m.Metric(t, "arcus_replication_serving"), "%s does not serve", m)
	}
	require.Len(t, addresses[agentapi.Master], 1, "masters of %s", g.name)
	require.Len(t, addresses[agentapi.Slave], len(g.Members)-1, "slaves of %s", g.name)
	if listed := g.Listing(); listed.master != "" || g.number < g.cache.steady {
		require.Equal(t, addresses[agentapi.Master][0], listed.master)
		require.ElementsMatch(t, addresses[agentapi.Slave], listed.slaves)
	}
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

// ActingMaster waits until a running member says that it is master. The ring does not name that of a group without keys.
func (g *group) ActingMaster() (master *member) {
	g.cache.t.Helper()
	rig.Await(g.cache.t, func(t *assert.CollectT) {
		i := slices.IndexFunc(g.Members, func(m *member) bool { return m.Running() && m.Status(t).Role == agentapi.Master })
		require.GreaterOrEqual(t, i, 0, "%s has no master", g.name)
		master = g.Members[i]
	})
	return master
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

// Strangers returns the members of the other groups.
func (g *group) Strangers() []*member {
	return slices.DeleteFunc(g.cache.Members(), func(m *member) bool { return m.group == g })
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }
