//go:build integration

package cachenode_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	replicatedList = "/arcus_repl/cache_list/code"
	groupZnode     = "/arcus_repl/group_list/code/g0"
)

func TestReplica(t *testing.T) {
	zk, enterprise, openSource := rig.StartZooKeeper(t), rig.EnterpriseCommand(t), rig.ArcusCommand(t)
	for name, run := range map[string]func(*scene){
		"keeps its role until a slave has synced": waitsForSyncBeforeLeaving,
		"does not stand against a slave":          yieldsToSlave,
		"names an open-source server":             func(s *scene) { s.command = openSource; namesOpenSource(s) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newScene(t, zk, enterprise))
		})
	}
}

func (s *scene) startReplica(syncTime time.Duration) *node {
	n := s.newNode()
	n.config.SyncTime = syncTime
	s.znodes.Add(s, replicatedList, groupZnode, fmt.Sprintf("/arcus_repl/cache_server_mapping/%s/code^g0^localhost:%d", n.name(), rig.Port(s)))
	return n.start()
}

func (n *node) awaitState(phase agentapi.Phase, role agentapi.Role) *node {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) {
		status := n.report.Status()
		assert.Equal(c, []any{phase, role}, []any{status.Phase, status.Role})
	})
	return n
}

func waitsForSyncBeforeLeaving(s *scene) {
	const syncTime = 2 * time.Second
	master := s.startReplica(syncTime).awaitState(agentapi.Joined, agentapi.Master)
	master.set("key")
	slave := s.startReplica(time.Hour).awaitState(agentapi.Syncing, agentapi.Slave)
	listed := s.znodes.Stat(s, replicatedList+"/g0^S^"+slave.entry()).Ctime
	master.stop()
	slave.awaitState(agentapi.Joined, agentapi.Master)
	assert.GreaterOrEqual(s, s.znodes.Stat(s, replicatedList+"/g0^M^"+slave.entry()).Ctime-listed, syncTime.Milliseconds())
	assert.True(s, slave.has("key"))
	require.NoError(s, master.wait())
}

func yieldsToSlave(s *scene) {
	const slave = replicatedList + "/g0^S^127.0.0.1:1-slow"
	s.znodes.Add(s, slave)
	n := s.startReplica(time.Hour)
	require.Never(s, func() bool { return len(s.znodes.List(s, groupZnode)) > 0 }, 2*time.Second, 100*time.Millisecond)
	s.znodes.Remove(s, slave)
	n.awaitState(agentapi.Joined, agentapi.Master)
}

func namesOpenSource(s *scene) {
	n := s.startReplica(time.Hour)
	rig.Await(s, func(c *assert.CollectT) { assert.Regexp(c, `^1\.\d+\.\d+`, n.report.Status().OpenSourceVersion) })
	n.stop()
	require.NoError(s, n.wait())
}
