//go:build e2e

package nodes

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const replicatedList = "/arcus_repl/cache_list/test"

// withGroup returns a scene with three members and one replication group, whose items keep changing.
func withGroup(t *testing.T, size int32) (*scene, *traffic.Ledger) {
	s := newScene(t)
	s.openZnodes(s.zk.Create(asItComes).AwaitReady().Status.ConnectString)
	s.createCache("test", 1, func(c *arcusv1.ArcusMemcached) { c.Spec.Replication = &arcusv1.Replication{NodesPerGroup: size} })
	require.ElementsMatch(t, nodes, nodesOf(s.zk.Pods(t)))
	return s, traffic.Follow(t, s.znodes, replicatedList, zookeeper.DialDirect).KeepLedger(traffic.LedgerItems())
}

func (s *scene) master() *corev1.Pod {
	return kube.Get(s, s.Namespace, s.cache.AwaitReady().Status.Groups[0].Master, &corev1.Pod{})
}

func TestAGroupKeepsEveryWriteWhileItsMastersNodesLosePower(t *testing.T) {
	s, ledger := withGroup(t, 2)
	for round := range 3 {
		leader := kube.Get(t, s.Namespace, s.zk.AwaitReady().Status.Leader, &corev1.Pod{})
		master := s.master()
		node := master.Spec.NodeName
		ledger.AwaitWrites(300)
		s.cutPower(node)
		cut := time.Now()
		ledger.AwaitWrites(300)
		writing := time.Since(cut)
		ledger.Audit(fmt.Sprintf("the loss of %s in round %d", node, round+1))
		promoted := time.UnixMilli(s.znodes.Stat(t, replicatedList+"/"+s.znodes.List(t, replicatedList)[0]).Ctime)
		t.Logf("with ZooKeeper's leader on %s, the slave took over after %s, and the test's client followed after %s",
			leader.Spec.NodeName, promoted.Sub(cut).Round(100*time.Millisecond), writing.Round(time.Second))

		// The last pod is replaced on another node. The others come back with theirs.
		if round == 2 {
			rig.Await(t, func(c *assert.CollectT) {
				successor := kube.Get(c, s.Namespace, master.Name, &corev1.Pod{})
				assert.NotContains(c, []string{"", node}, successor.Spec.NodeName)
			})
		} else {
			rig.Run(t, "../../hack/cluster", "power-on", node)
		}
		kube.AwaitDemoted(s.cache, master.Name)
	}

	t.Log("the replacement has it all too")
	master := s.master()
	s.Kubectl("delete", "pod", master.Name, "--wait=false")
	kube.AwaitDemoted(s.cache, master.Name)
	ledger.Audit("a switchover to the replacement")
}

func TestAGroupKeepsEveryWriteWhileItsMastersNodesAreDrained(t *testing.T) {
	s, ledger := withGroup(t, 2)
	t.Cleanup(func() { s.Kubectl(append([]string{"uncordon"}, nodes...)...) })
	for range 3 {
		master := s.master()
		node := master.Spec.NodeName
		s.Kubectl("drain", node, "--delete-emptydir-data")
		kube.AwaitDemoted(s.cache, master.Name)
		assert.NotContains(t, nodesOf(s.cache.Pods(t)), node)
		s.Kubectl("uncordon", node)
		ledger.AwaitWrites(300)
		ledger.Audit("a drain of " + node)
	}
}

func TestAGroupOfOneKeepsEveryWriteWhileItsNodeIsDrained(t *testing.T) {
	s, ledger := withGroup(t, 1)
	master := s.master()
	node := master.Spec.NodeName
	t.Cleanup(func() { s.Kubectl("uncordon", node) })
	s.Kubectl("drain", node, "--delete-emptydir-data")
	rig.Await(t, func(c *assert.CollectT) { assert.NotEqual(c, master.Name, s.cache.Get(c).Status.Groups[0].Master) })
	assert.NotEqual(t, node, s.master().Spec.NodeName)
	assert.Len(t, s.cache.Pods(t), 1)
	ledger.AwaitWrites(300)
	ledger.Audit("a drain of " + node)
}
