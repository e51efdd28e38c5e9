//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	cacheList = "/arcus/cache_list/test"
	mappings  = "/arcus/cache_server_mapping"
	// With sessions this long, expiry explains nothing that a test sees.
	endlessSession = 2000
)

// scene is a restricted namespace with an ensemble, and room for a cache named "test".
type scene struct {
	*kube.Namespace
	ensemble zookeeper.Address
	znodes   *rig.Znodes
	cache    *kube.Cache
	zk       *kube.Ensemble
}

func newScene(t testing.TB) *scene {
	s := &scene{Namespace: kube.NewNamespace(t, admin)}
	s.cache, s.zk = s.Cache("test"), s.Ensemble("zk")
	// The caches go first, while their ensemble still answers. After a failure they stay to be reported on.
	t.Cleanup(func() {
		if !t.Failed() {
			s.Kubectl("delete", "memcacheds", "--all")
		}
	})
	return s
}

// withStandaloneZooKeeper returns a scene whose ensemble is not the operator's.
func withStandaloneZooKeeper(t testing.TB) *scene {
	s := newScene(t)
	s.Apply(example(t, "standalone-zookeeper.yaml"))
	s.openZnodes("zookeeper:2181")
	return s
}

// nameZooKeeperInFull gives the binding an address that the Java client can resolve from outside the namespace.
func (s *scene) nameZooKeeperInFull() *scene {
	s.ensemble.Servers = []string{"zookeeper." + s.ID + ".svc:2181"}
	return s
}

func (s *scene) openZnodes(server string) {
	s.ensemble = zookeeper.Address{Servers: []string{server}}
	s.znodes = rig.OpenZnodes(s, s.ensemble, clusternet.DialerIn(cluster.Network, s.ID))
}

// createCache creates the cache and waits for it.
func (s *scene) createCache(replicas int32, changes ...func(*arcusv1.ArcusMemcached)) {
	s.Helper()
	s.cache.Create(func(cache *arcusv1.ArcusMemcached) {
		cache.Spec.Replicas, cache.Spec.ZookeeperServers = &replicas, s.ensemble.Servers
		if s.ensemble.Servers[0] == managedServer {
			cache.Spec.ZookeeperServers, cache.Spec.ZookeeperRef = nil, &arcusv1.ZookeeperReference{Name: "zk"}
		}
		cache.Spec.Configuration.SessionTimeoutSeconds = endlessSession
		for _, change := range changes {
			change(cache)
		}
	}).AwaitReady()
}

func (s *scene) pod(t require.TestingT, ordinal int) *corev1.Pod {
	return kube.Get(t, s.Namespace, fmt.Sprint("test-arcus-mc-", ordinal), &corev1.Pod{})
}

func (s *scene) host(pod string) string {
	return fmt.Sprintf("%s.test-arcus-mc.%s.svc.%s", pod, s.ID, cluster.ClusterDomain)
}

func (s *scene) entryOf(pod *corev1.Pod) string {
	return cacheList + "/" + pod.Status.PodIP + ":11211-" + s.host(pod.Name)
}

// awaitExactZnodes waits until ZooKeeper holds all that so many nodes need, and nothing else.
func (s *scene) awaitExactZnodes(nodes int) {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) {
		want := []string{"/arcus/client_list/test"}
		for ordinal := range nodes {
			pod := s.pod(c, ordinal)
			want = append(want, s.entryOf(pod), mappings+"/"+s.host(pod.Name)+":11211/test")
		}
		assert.ElementsMatch(c, want, s.znodes.Leaves(c, "/arcus"))
	})
}

// sessionOf returns the session that holds a pod's ring entry, or 0.
func (s *scene) sessionOf(t require.TestingT, pod *corev1.Pod) int64 {
	if stat := s.znodes.Stat(t, s.entryOf(pod)); stat != nil {
		return stat.EphemeralOwner
	}
	return 0
}

// use lends a connection to one node, and closes it so that the node need not wait for it when it leaves.
func (s *scene) use(t require.TestingT, pod *corev1.Pod, work func(*arcus.Conn)) {
	s.Helper()
	socket, err := cluster.Network.DialPod(s.Context(), pod, arcus.Port)
	require.NoError(t, err)
	conn := arcus.NewConn(socket)
	defer conn.Close()
	work(conn)
}

// mark stores a key on each node that it owns, so that no scrub removes it. The result counts those left.
func (s *scene) mark() (survivors func() int) {
	s.Helper()
	pods := s.cache.Pods(s)
	keys := ownKeys(pods)
	for i := range pods {
		s.use(s, &pods[i], func(conn *arcus.Conn) { require.NoError(s, conn.Set(s.Context(), keys[i], []byte("mark"), 0)) })
	}
	return func() (count int) {
		for i := range pods {
			s.use(s, &pods[i], func(conn *arcus.Conn) {
				if _, err := conn.Get(s.Context(), keys[i]); err == nil {
					count++
				}
			})
		}
		return count
	}
}

// ownKeys returns for each pod a key that it owns.
func ownKeys(pods []corev1.Pod) []string {
	nodes, keys := make([]string, len(pods)), make([]string, len(pods))
	for i := range pods {
		nodes[i] = pods[i].Status.PodIP + ":11211"
	}
	owners := ring.New(nodes)
	for i, node := range nodes {
		for n := 0; keys[i] == "" || owners.Owner(keys[i]) != node; n++ {
			keys[i] = fmt.Sprint("key", n)
		}
	}
	return keys
}
