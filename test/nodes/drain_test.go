//go:build e2e

package nodes

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

type auditor interface {
	Audit() (wrong []string, kept float64)
}

func TestDrainingEachNodeKeepsTheKeysAndTheQuorum(t *testing.T) {
	s := withCache(t, asItComes)
	values := traffic.Follow(t, s.znodes, cacheList, zookeeper.DialDirect).Load(30_000, 100)
	clients := map[string]auditor{"the Go client": s.startChecker(3000)}
	if os.Getenv(traffic.JavaClassPath) != "" {
		clients["the Java client"] = traffic.StartJava(t, kube.Get(t, s.Namespace, "test-arcus-mc", &corev1.Secret{}).Data).Check(t, 3000)
	}
	fewestMembers, verifyWrites := s.countMembers(), s.startWriter()

	t.Cleanup(func() { s.Kubectl(append([]string{"uncordon"}, nodes...)...) })
	for _, node := range nodes {
		started := time.Now()
		s.Kubectl("drain", node, "--delete-emptydir-data")
		t.Logf("%s was drained in %s", node, time.Since(started).Round(time.Second))
		// Nothing waits for the ensemble: that is its disruption budget's job.
		s.awaitWholeRing()
		assert.NotContains(t, nodesOf(s.cache.Pods(t)), node)
		s.Kubectl("uncordon", node)

		for name, client := range clients {
			wrong, kept := client.Audit()
			t.Logf("%s finds %.4f of its keys", name, kept)
			assert.Empty(t, wrong, name)
			assert.GreaterOrEqual(t, kept, 0.999, name)
		}
		assert.GreaterOrEqual(t, values.Kept(), 0.999)
	}
	s.zk.AwaitReady()
	assert.Less(t, verifyWrites(), 30*time.Second, "a cache node's session lasts no longer")
	assert.EqualValues(t, 2, fewestMembers(), "one member at a time is away")

	t.Log("the count does see a majority go, when the budget is bypassed")
	s.Kubectl("delete", "pod", "zk-arcus-zk-0", "zk-arcus-zk-1", "--wait=false")
	rig.Await(t, func(c *assert.CollectT) { assert.EqualValues(c, 1, fewestMembers()) })
}
