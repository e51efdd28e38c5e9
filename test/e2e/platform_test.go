//go:build e2e

package e2e

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// The volumes stay where they are, as if a snapshot had brought them back.
func TestARestoreWithNewUIDsNeedsNoHelp(t *testing.T) {
	t.Parallel()
	const children = "secrets,pods,services,poddisruptionbudgets,statefulsets"
	s := newScene(t)
	s.cache.Create(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas = new(int32(1))
		c.Spec.Zookeeper = &arcusv1.OwnZookeeper{Storage: arcusv1.OwnStorage{OnDelete: arcusv1.RetainVolumes}}
	}).AwaitReady()
	own := s.Ensemble("test")
	own.AwaitReady()
	s.openZnodes("test-arcus-zk-client:2181")
	s.znodes.Add(s, "/kept")
	backup := s.Export(children + ",zookeepers,memcacheds")
	s.cache.Delete()
	rig.Await(s, func(c *assert.CollectT) {
		assert.Empty(c, s.Kubectl("get", children+",zookeepers,memcacheds", "--output", "name"))
	})

	s.Restore(backup)
	restored := s.cache.AwaitReady()
	assert.Equal(s, restored.UID, own.AwaitReady().OwnerReferences[0].UID)
	s.openZnodes("test-arcus-zk-client:2181")
	assert.NotNil(s, s.znodes.Stat(s, "/kept"))
	assert.NotContains(s, s.Kubectl("events"), arcusv1.ReasonNotOwned)
}

func TestAShortGracePeriodCostsKeysAndNoOldValue(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(2, migrating(64, endlessSession), func(c *arcusv1.ArcusMemcached) { c.Spec.Migration.RateLimitKBPerSecond = 1 })
	checker := s.application().Check(5000)
	s.Kubectl("delete", "pod", "test-arcus-mc-1", "--grace-period=20", "--wait=false")
	s.AwaitEvent("HandoverFailed", "grace period of 20 s is running out")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Migration.Enabled = false })
	s.cache.AwaitReady()
	wrong, _ := checker.Audit()
	assert.Empty(s, wrong)
}

var listeningSocket = regexp.MustCompile(`(?m)^ *\d+: \w+:(\w+) \w+:\w+ 0A `)

func (s *scene) listeningPorts(pod string) (ports []int64) {
	for _, match := range listeningSocket.FindAllStringSubmatch(s.Kubectl("exec", pod, "--", "sh", "-c", "cat /proc/net/tcp*"), -1) {
		port, err := strconv.ParseInt(match[1], 16, 32)
		require.NoError(s, err)
		ports = append(ports, port)
	}
	return ports
}

func TestAMemberOpensAJMXPortOnlyOnRequest(t *testing.T) {
	t.Parallel()
	s := withEnsemble(t, 1)
	ports := s.listeningPorts("zk-arcus-zk-0")
	assert.ElementsMatch(s, []int64{2181, 2888, 3888, 9150}, ports)

	s.Kubectl("patch", "zk/zk", "--type=merge", "--patch", `{"spec": {"pod": {"env": [{"name": "JMXDISABLE", "value": "false"}]}}}`)
	s.zk.AwaitReady()
	assert.Greater(s, len(s.listeningPorts("zk-arcus-zk-0")), len(ports))
}
