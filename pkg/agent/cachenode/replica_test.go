//go:build integration

package cachenode_test

import (
	"fmt"
	"os"
	"path/filepath"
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
	zk, enterprise := rig.StartZooKeeper(t), rig.EnterpriseCommand(t)
	for name, run := range map[string]func(*scene){
		"keeps its role until a slave has synced": waitsForSyncBeforeLeaving,
		"does not stand against a slave":          yieldsToSlave,
		"names a server that is too old":          namesOldServer,
		"founds no group beside Enterprise":       staysOutOfEnterpriseGroup,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newScene(t, zk, enterprise))
		})
	}
}

func (s *scene) startReplica(syncTime time.Duration) *node {
	n := s.newNode()
	scratch, err := os.MkdirTemp("", "arcus") // The path of a socket has no room for the test's name.
	require.NoError(s, err)
	s.Cleanup(func() { _ = os.RemoveAll(scratch) })
	n.config.SyncTime, n.config.ScratchDir, n.config.Bind, n.config.MirrorPort = syncTime, scratch, "127.0.0.1", rig.Port(s)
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

func namesOldServer(s *scene) {
	s.command = []string{filepath.Join(s.TempDir(), "memcached")}
	require.NoError(s, os.WriteFile(s.command[0], []byte("#!/bin/sh\necho arcus-memcached 1.11.7\n"), 0o700))
	n := s.startReplica(time.Hour)
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "1.11.7", n.report.Status().OpenSourceVersion) })
	n.stop()
	require.NoError(s, n.wait())
}

func staysOutOfEnterpriseGroup(s *scene) {
	master := s.startReplica(time.Second).awaitState(agentapi.Joined, agentapi.Master)
	assert.Equal(s, agentapi.ByServer, master.report.Status().ReplicatedBy)
	s.command = rig.ArcusCommand(s)
	n := s.startReplica(time.Second)
	n.awaitObstacle("runs on ARCUS Enterprise")
	assert.Equal(s, agentapi.ByAgent, n.report.Status().ReplicatedBy)
	assert.Equal(s, []string{"g0^M^" + master.entry()}, s.znodes.List(s, replicatedList))
}
