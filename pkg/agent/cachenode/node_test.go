//go:build integration

package cachenode_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestNode(t *testing.T) {
	zk, command := rig.StartZooKeeper(t), rig.ArcusCommand(t)
	for name, run := range map[string]func(*scene){
		"waits for its registration":                waitsForRegistration,
		"does not follow a leftover mapping":        ignoresLeftoverMapping,
		"replaces the entry of its predecessor":     replacesPredecessor,
		"restarts a killed server":                  restartsKilledServer,
		"restarts a hung server":                    restartsHungServer,
		"flushes and rejoins when delisted":         rejoinsWhenDelisted,
		"flushes and rejoins after an expiry":       rejoinsAfterExpiry,
		"stays out once the operator evicted it":    staysOutWhenEvicted,
		"stays out while a successor has its place": staysOutWhenReplaced,
		"purges, leaves, and only then stops":       leavesInOrder,
		"retunes, or says that the server refuses":  retunes,
		"gives up on a server that never comes up":  givesUp,
		"names an address that ARCUS cannot use":    refusesBadIdentity,
		"keeps serving while ZooKeeper is away":     outlastsZooKeeper,
		"joins an ensemble that has come back bare": joinsWipedEnsemble,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newScene(t, zk, command))
		})
	}
}

func waitsForRegistration(s *scene) {
	n := s.newNode().start()
	n.awaitObstacle("cache_server_mapping/localhost")
	n.register().awaitJoined()
	assert.Equal(s, []string{n.entry()}, s.znodes.List(s, cacheList))
	status := n.report.Status()
	assert.Equal(s, agentapi.Status{
		Version: 1, Phase: agentapi.Joined, Tuning: agentapi.Tuning{Memlimit: 64, Connections: 100},
		JoinedAt: status.JoinedAt, TooOldToMigrate: status.TooOldToMigrate, SamplerPort: status.SamplerPort, // These differ from run to run.
	}, status)
}

func ignoresLeftoverMapping(s *scene) {
	n := s.newNode().register()
	leftover := "/arcus/cache_server_mapping/" + rig.Loopback(n.config.Port)
	s.znodes.Add(s, leftover+"/other", "/arcus/cache_list/other")
	n.start().awaitObstacle("delete that znode")
	s.znodes.Remove(s, leftover)
	n.awaitJoined()
	assert.Zero(s, s.znodes.Stat(s, "/arcus/cache_list/other").Cversion)
}

func replacesPredecessor(s *scene) {
	n := s.newNode().register()
	stranger := rig.Loopback(rig.Port(s)) + "-localhost"
	s.znodes.AddEphemeral(s, cacheList+"/"+n.entry())
	s.znodes.AddEphemeral(s, cacheList+"/"+stranger)
	n.start().awaitNewSession(s.znodes.SessionID())
	assert.ElementsMatch(s, []string{n.entry(), stranger}, s.znodes.List(s, cacheList))
	s.znodes.Remove(s, cacheList+"/"+stranger) // Or the node would wait for its purge before it leaves.
}

func restartsKilledServer(s *scene) {
	n := s.joinedNode()
	for range 4 {
		old := n.session(s)
		n.signalServer(syscall.SIGKILL)
		n.awaitNewSession(old)
	}
	assert.Equal(s, 4, n.report.Status().Restarts)
}

func restartsHungServer(s *scene) {
	n := s.newNode().register()
	n.config.Patience = time.Second
	old := n.start().awaitJoined().session(s)
	n.signalServer(syscall.SIGSTOP)
	n.awaitNewSession(old)
}

// setOwnKey stores a key that the node owns in a ring of both, so that no purge removes it while the node is in.
func (n *node) setOwnKey(other *node) (key string) {
	own := rig.Loopback(n.config.Port)
	for i, owners := 0, ring.New([]string{own, rig.Loopback(other.config.Port)}); key == "" || owners.Owner(key) != own; i++ {
		key = fmt.Sprint(i)
	}
	n.set(key)
	return key
}

func rejoinsWhenDelisted(s *scene) {
	other, n := s.joinedNode(), s.joinedNode()
	key := n.setOwnKey(other)
	old := n.session(s)
	s.znodes.Remove(s, cacheList+"/"+n.entry())
	n.awaitNewSession(old)
	assert.False(s, n.has(key))
	assert.Zero(s, n.report.Status().Restarts)
}

func rejoinsAfterExpiry(s *scene) {
	other, proxy := s.joinedNode(), rig.StartProxy(s, s.ensemble.Servers[0])
	s.ensemble.Servers = []string{proxy.Address}
	n := s.joinedNode("-o", "10")
	key := n.setOwnKey(other)
	old := n.session(s)

	proxy.Cut(true)
	rig.Await(s, func(c *assert.CollectT) { assert.Zero(c, n.session(c)) })
	assert.Equal(s, agentapi.Joined, n.report.Status().Phase, "it cannot tell this from an outage")
	proxy.Cut(false)
	n.awaitNewSession(old)
	assert.False(s, n.has(key))
	assert.Zero(s, n.report.Status().Restarts)
}

func staysOutWhenEvicted(s *scene) {
	session, err := zookeeper.Dial(s.Context(), s.ensemble, zookeeper.DialDirect)
	require.NoError(s, err)
	defer session.Close()
	claim := registry.Claim{Service: registry.Service{Session: session, Code: "code"}, Owner: "test"}
	n := s.newNode()
	_, err = claim.Register(s.Context(), []registry.Node{{Name: n.name()}})
	require.NoError(s, err)

	n.start().awaitJoined()
	require.NoError(s, claim.Evict(s.Context(), n.name(), registry.Entry(n.entry()), n.session(s)))
	require.ErrorContains(s, n.wait(), "its pod no longer exists")
	assert.Zero(s, n.session(s))

	n.start().awaitJoined() // The next pod of that name is not affected.
}

func staysOutWhenReplaced(s *scene) {
	n := s.newNode().register()
	namesake := fmt.Sprintf("%s/127.0.0.2:%d-localhost", cacheList, n.config.Port)
	s.znodes.AddEphemeral(s, namesake)
	old := n.start().awaitJoined().session(s) // To a new pod that entry is a predecessor's.

	s.znodes.Remove(s, cacheList+"/"+n.entry())
	n.awaitObstacle("a pod at 127.0.0.2 has taken its place")
	assert.Zero(s, n.session(s))

	s.znodes.Remove(s, namesake)
	n.awaitNewSession(old)
}

func leavesInOrder(s *scene) {
	survivor, leaver := s.joinedNode(), s.joinedNode()
	owners := ring.New([]string{rig.Loopback(survivor.config.Port), rig.Loopback(leaver.config.Port)})
	keys := map[string]string{}
	for i := 0; len(keys) < 2; i++ {
		keys[owners.Owner(fmt.Sprint(i))] = fmt.Sprint(i)
	}
	own, moved := keys[rig.Loopback(survivor.config.Port)], keys[rig.Loopback(leaver.config.Port)]
	survivor.set(own)
	survivor.set(moved)

	leaver.use(func(client *arcus.Conn) {
		_, _, changed, err := s.znodes.ChildrenW(s.ensemble.Chroot + cacheList)
		require.NoError(s, err)
		leaver.stop()
		<-changed
		require.NoError(s, client.Set(s.Context(), "late", nil, 0), "open connections are still served")
		assert.Equal(s, agentapi.Leaving, leaver.report.Status().Phase)
		assert.False(s, survivor.has(moved), "an old value would have come back")
	})
	require.NoError(s, leaver.wait())
	assert.True(s, survivor.has(own))
	assert.Equal(s, []string{survivor.entry()}, s.znodes.List(s, cacheList))
}

func retunes(s *scene) {
	n := s.joinedNode()
	awaitTuning := func(inEffect, refused agentapi.Tuning) {
		s.Helper()
		rig.Await(s, func(c *assert.CollectT) {
			status := n.report.Status()
			assert.Equal(c, []agentapi.Tuning{inEffect, refused}, []agentapi.Tuning{status.Tuning, status.Refused})
		})
	}
	n.tune(32, 3000)
	awaitTuning(agentapi.Tuning{Memlimit: 32, Connections: 3000}, agentapi.Tuning{})

	n.use(func(conn *arcus.Conn) {
		require.NoError(s, conn.SetMaxConnections(s.Context(), 50))
		rig.Await(s, func(c *assert.CollectT) {
			settings, err := conn.Settings(s.Context())
			require.NoError(c, err)
			assert.EqualValues(c, 3000, settings.Int("maxconns"), "a client's change is undone")
		})
		for i := range 4000 {
			require.NoError(s, conn.Set(s.Context(), fmt.Sprint(i), make([]byte, 10<<10), 0))
		}
	})
	n.tune(16, 3000)
	awaitTuning(agentapi.Tuning{Memlimit: 32, Connections: 3000}, agentapi.Tuning{Memlimit: 16, Connections: 3000})
	assert.Zero(s, n.report.Status().Restarts)
}

func givesUp(s *scene) {
	var exit *agent.ExitError
	s.command = rig.ArcusCommandWithoutSASL(s)
	require.ErrorAs(s, s.newNode("-S").register().start().wait(), &exit)
	assert.Equal(s, 64, exit.Status)
	assert.Contains(s, exit.Epitaph, "SASL")
}

func refusesBadIdentity(s *scene) {
	n := s.newNode()
	n.config.IPs = "::1"
	require.ErrorContains(s, n.start().wait(), "no IPv4 address")

	n = s.newNode()
	n.config.Host = strings.Repeat("h", 129)
	require.ErrorContains(s, n.start().wait(), "limit of 128")
}

func outlastsZooKeeper(s *scene) {
	zk := rig.StartZooKeeper(s)
	s = newScene(s.T, zk, s.command)
	n, waiting := s.joinedNode(), s.newNode().register()
	key := n.setOwnKey(waiting)
	session := n.session(s)

	zk.Stop()
	waiting.start().awaitObstacle("ZooKeeper is unreachable")
	assert.Equal(s, agentapi.Joined, n.report.Status().Phase)
	zk.Start(s)
	waiting.awaitJoined()

	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, session, n.session(c)) })
	assert.True(s, n.has(key))
	assert.Zero(s, n.report.Status().Restarts+waiting.report.Status().Restarts)
}

func joinsWipedEnsemble(s *scene) {
	zk := rig.StartZooKeeper(s)
	s = newScene(s.T, zk, s.command)
	for i := range 200 { // ZooKeeper refuses a client that has seen a later transaction than it has.
		s.znodes.Add(s, fmt.Sprint("/filler/", i))
	}
	n := s.newNode().register()
	n.config.Patience = 2 * time.Second
	old := n.start().awaitJoined().session(s)

	zk.Wipe(s)
	n.scene = newScene(s.T, zk, s.command)
	n.register().awaitNewSession(old)
}
