//go:build e2e

// Package nodes tests what takes several Kubernetes nodes. It drains them and cuts their power, so it runs only on the
// local cluster, and one test at a time. Kubernetes has its default timers.
package nodes

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const cacheList = "/arcus/cache_list/test"

// The first is the larger one.
var nodes = []string{"node-1", "node-2", "node-3"}

// scene is a namespace with room for an ensemble named "zk" and a cache named "test".
type scene struct {
	*kube.Namespace
	cache  *kube.Cache
	zk     *kube.Ensemble
	znodes *rig.Znodes
}

func newScene(t testing.TB) *scene {
	require.Equal(t, "3", os.Getenv("NODES"), "run this with make e2e-nodes")
	s := &scene{Namespace: kube.NewNamespace(t, kube.Connect(t))}
	s.cache, s.zk = s.Cache("test"), s.Ensemble("zk")
	// A node that an earlier test has just brought back keeps its taints for some seconds.
	rig.Await(t, func(c *assert.CollectT) {
		for _, name := range nodes {
			assert.Empty(c, kube.Get(c, s.Namespace, name, &corev1.Node{}).Spec.Taints, name)
		}
	})
	// Pods that are left over would weigh on where the next test's go.
	t.Cleanup(func() {
		if !t.Failed() {
			s.Kubectl("delete", "memcacheds", "--all")
			s.Kubectl("delete", "zookeepers,statefulsets", "--all", "--cascade=foreground")
		}
	})
	return s
}

// withCache returns a scene with three members and three cache nodes that migrate, one of each on every node.
func withCache(t testing.TB, ensemble func(*arcusv1.ArcusZookeeper), changes ...func(*arcusv1.ArcusMemcached)) *scene {
	s := newScene(t)
	s.openZnodes(s.zk.Create(ensemble).AwaitReady().Status.ConnectString)
	s.createCache("test", 3, append(changes, func(c *arcusv1.ArcusMemcached) { c.Spec.Migration = &arcusv1.Migration{Enabled: true} })...)
	require.ElementsMatch(t, nodes, nodesOf(s.zk.Pods(t)))
	require.ElementsMatch(t, nodes, nodesOf(s.cache.Pods(t)))
	return s
}

func asItComes(*arcusv1.ArcusZookeeper) {}

func (s *scene) openZnodes(server string) {
	s.znodes = rig.OpenZnodes(s, zookeeper.Address{Servers: []string{server}}, zookeeper.DialDirect)
}

// watchFromBeside gives the test a session with a member on another node.
func (s *scene) watchFromBeside(node string) {
	next := nodes[(slices.Index(nodes, node)+1)%len(nodes)]
	s.openZnodes(s.podOn(next, s.zk.Pods(s)).Status.PodIP + ":2181")
}

func (s *scene) createCache(name string, replicas int32, changes ...func(*arcusv1.ArcusMemcached)) *kube.Cache {
	s.Helper()
	cache := s.CreateCache(name, func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperRef = &replicas, &arcusv1.ZookeeperReference{Name: s.zk.Name}
		for _, change := range changes {
			change(c)
		}
	})
	cache.AwaitReady()
	return cache
}

func (s *scene) startChecker(items int) *traffic.Checker {
	return traffic.Follow(s, s.znodes, cacheList, zookeeper.DialDirect).Check(items)
}

// ring returns the ip:port of each entry.
func (s *scene) ring(t require.TestingT) (addresses []string) {
	for _, entry := range s.znodes.List(t, cacheList) {
		addresses = append(addresses, registry.Entry(entry).Address())
	}
	return addresses
}

// awaitWholeRing waits until the ring holds three pods that stay, and nothing else, and no keys are moving.
func (s *scene) awaitWholeRing() {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) {
		var addresses []string
		for _, pod := range s.cache.Pods(c) {
			require.Nil(c, pod.DeletionTimestamp, pod.Name)
			addresses = append(addresses, addressOf(&pod))
		}
		require.Len(c, addresses, 3)
		require.ElementsMatch(c, addresses, s.ring(c))
		require.Nil(c, s.znodes.Stat(c, "/arcus_operator/test/handover"))
	})
	s.cache.AwaitReady()
}

func (s *scene) awaitOutOfRing(pod *corev1.Pod) {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) { assert.NotContains(c, s.ring(c), addressOf(pod)) })
}

// isReplaced reports whether a pod's successor is in the ring, on another node.
func (s *scene) isReplaced(t require.TestingT, pod *corev1.Pod) bool {
	next := &corev1.Pod{}
	return s.Has(t, pod.Name, next) && next.Spec.NodeName != pod.Spec.NodeName && slices.Contains(s.ring(t), addressOf(next))
}

func addressOf(pod *corev1.Pod) string { return pod.Status.PodIP + ":11211" }

func nodesOf(pods []corev1.Pod) (names []string) {
	for i := range pods {
		names = append(names, pods[i].Spec.NodeName)
	}
	return names
}

func (s *scene) podOn(node string, pods []corev1.Pod) *corev1.Pod {
	s.Helper()
	require.Contains(s, nodesOf(pods), node)
	return &pods[slices.Index(nodesOf(pods), node)]
}

// onlyOn steers the pods that create makes by cordons, which leaves their successors free to go anywhere.
func (s *scene) onlyOn(node string, create func()) {
	others := "--selector=" + corev1.LabelHostname + "!=" + node
	s.Kubectl("cordon", others)
	defer s.Kubectl("uncordon", others)
	create()
}

func (s *scene) nodeOfLeadingOperator() string {
	return kube.Leader(&kube.Namespace{TB: s.TB, Client: s.Client, ID: "arcus-system"}).Spec.NodeName
}

// disturb does one of hack/cluster's actions to a node, and its opposite when the result is called or the test ends.
func (s *scene) disturb(node, action, opposite string) (undo func()) {
	undo = func() { rig.Run(s, "../../hack/cluster", opposite, node) }
	s.Cleanup(func() {
		undo()
		s.Kubectl("wait", "node/"+node, "--for=create", "--timeout=3m")
		s.Kubectl("wait", "node/"+node, "--for=condition=Ready", "--timeout=3m")
	})
	rig.Run(s, "../../hack/cluster", action, node)
	return undo
}

func (s *scene) cutPower(node string) { s.disturb(node, "power-off", "power-on") }

func (s *scene) disconnect(node string) (reconnect func()) {
	return s.disturb(node, "disconnect", "reconnect")
}
