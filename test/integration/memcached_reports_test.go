//go:build integration

package integration

import (
	"errors"
	"fmt"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// write leaves a znode below the claim, as an agent does. What the tests pass are stored formats.
func (s *scene) write(name, data string) {
	s.Helper()
	path := s.znodes.Chroot + claim + "/" + name
	_, err := s.znodes.Create(path, []byte(data), zk.FlagPersistent, zk.WorldACL(zk.PermAll))
	if errors.Is(err, zk.ErrNodeExists) {
		_, err = s.znodes.Set(path, []byte(data), -1)
	}
	require.NoError(s, err)
}

func reportsPurges(s *scene) {
	cache := s.ready(1)
	owe := func(failure string) {
		ring := s.znodes.Stat(s, cacheList)
		s.write("purges", fmt.Sprintf(`{"ring": {"created": %d, "version": %d, "zxid": %d, "entries": %d}, "serial": 1,
			"members": [{"node": "%s:11211", "hasAgent": true, "failure": %q}], "changes": [{"serial": 1, "kind": "Crashed", "node": "127.2.0.1:11211"}]}`,
			ring.Ctime, ring.Cversion, ring.Pzxid, ring.NumChildren, cache.Pods(s)[0].Status.PodIP, failure))
	}
	giveAgents := func(capabilities []agentapi.Capability) {
		s.kubelet.with(func() {
			for _, node := range s.kubelet.nodes {
				node.status.Capabilities = capabilities
			}
		})
	}

	giveAgents(agentapi.Capabilities())
	owe("")
	cache.Await(arcusv1.ConditionProgressing, metav1.ConditionTrue, arcusv1.ReasonPurging, "on pod test-arcus-mc-0")
	giveAgents(nil) // Those of the first release would never work it off.
	cache.AwaitReady()

	giveAgents(agentapi.Capabilities())
	s.write("purges", "not JSON")
	cache.AwaitFault(arcusv1.ReasonPurgeFailing, "purges is damaged")
	owe("too many connections")
	cache.AwaitFault(arcusv1.ReasonPurgeFailing, "too many connections")

	s.Kubectl("scale", "mc/test", "--replicas=2")
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "2/2", cache.Get(c).Status.Ready) })
	s.Kubectl("scale", "mc/test", "--replicas=0")
	assert.Equal(s, "0/0", cache.AwaitReady().Status.Ready)
}

func reportsEmptiedNodes(s *scene) {
	s.ready(1)
	s.write("notice-A", fmt.Sprintf(`{"host": %q, "cause": "its server was killed"}`, s.host(0)))
	s.AwaitEvent("NodeEmptied", "Pod test-arcus-mc-0 lost its keys: its server was killed")
	assert.Empty(s, s.znodes.List(s, claim))
}

func reportsAReplicatedList(s *scene) {
	const list = "/arcus_repl/cache_list/test"
	s.znodes.Add(s, list)
	cache := s.create("test", 1)
	cache.AwaitFault(arcusv1.ReasonHiddenFromClients, s.ensemble.Chroot+list+" first, and miss this cache: it is empty, so delete it")
	s.znodes.AddEphemeral(s, list+"/g0^M^127.2.0.1:11211-outside")
	cache.AwaitFault(arcusv1.ReasonHiddenFromClients, "another spec.serviceCode")
	s.znodes.Remove(s, list)
	cache.AwaitReady()
}

func warnsOfATightMemoryLimit(s *scene) {
	cache := s.create("test", 1, func(c *arcusv1.ArcusMemcached) {
		c.Spec.Configuration.Memlimit, c.Spec.Resources.Limits = 64, corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("66Mi")}
	})
	assert.Contains(s, cache.AwaitReady().Status.Message, "raise the limit")
	cache.Await(arcusv1.ConditionAtRisk, metav1.ConditionTrue, arcusv1.ReasonMemoryLimitTooLow, "66Mi")
	s.AwaitEvent(arcusv1.ReasonMemoryLimitTooLow, "66Mi")

	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Resources.Limits = nil })
	mended := cache.AwaitReady().Status
	assert.Empty(s, mended.Message)
	assert.Nil(s, meta.FindStatusCondition(mended.Conditions, arcusv1.ConditionAtRisk))
}
