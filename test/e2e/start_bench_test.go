//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	startRounds = 7
	// The kubelet notices the end of an init container only this often.
	kubeletPeriod = time.Second
)

func testdata(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(text)
}

// compareStarts takes turns, and lets the pods of each run go before the next.
func compareStarts(b *testing.B, prepare func(plain bool) (s *scene, manifest string), started func(*assert.CollectT, *scene)) {
	seconds := map[bool][]float64{}
	for round := range 2 * startRounds {
		plain := round%2 == 0
		s, manifest := prepare(plain)
		time.Sleep(time.Duration(round/2) * kubeletPeriod / startRounds) // Each round meets it in another phase.
		applied := time.Now()
		s.Apply(manifest)
		require.EventuallyWithT(b, func(c *assert.CollectT) { started(c, s) }, rig.Patience, 100*time.Millisecond) // It never backs off.
		seconds[plain] = append(seconds[plain], time.Since(applied).Seconds())

		s.Kubectl("delete", "memcacheds,zookeepers", "--all")
		s.Kubectl("delete", "statefulsets", "--all", "--cascade=foreground")
		rig.Await(b, func(c *assert.CollectT) {
			var pods corev1.PodList
			require.NoError(c, admin.List(b.Context(), &pods, client.InNamespace(s.ID)))
			assert.Empty(c, pods.Items)
		})
	}
	ours, plain := rig.Median(seconds[false]), rig.Median(seconds[true])
	rig.Report(b, map[string]float64{"s": ours, "s-plain": plain, "operator/plain": ours / plain})
}

// BenchmarkCacheStart takes the time from kubectl apply until all nodes are in the ring.
func BenchmarkCacheStart(b *testing.B) {
	for _, nodes := range []int{3, 30} {
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			compareStarts(b, func(plain bool) (*scene, string) {
				s := withStandaloneZooKeeper(b)
				// The scene has gone past the Service, which pods cannot.
				service := zookeeper.Address{Servers: []string{kube.Get(b, s.Namespace, "zookeeper", &corev1.Service{}).Spec.ClusterIP + ":2181"}}
				rig.OpenZnodes(b, service, zookeeper.DialDirect)
				if !plain {
					return s, fmt.Sprintf("---\n{apiVersion: jam2in.com/v1, kind: ArcusMemcached, metadata: {name: test}, spec: "+
						"{replicas: %d, zookeeperServers: [zookeeper], resources: {requests: {cpu: 1m}}}}", nodes)
				}
				for ordinal := range nodes {
					s.znodes.Add(b, cacheList, mappings+"/"+s.host(fmt.Sprint("test-arcus-mc-", ordinal))+":11211/test")
				}
				return s, strings.Replace(testdata(b, "plain-statefulset.yaml"), "replicas: 1", fmt.Sprint("replicas: ", nodes), 1)
			}, func(c *assert.CollectT, s *scene) { assert.Len(c, s.znodes.List(c, cacheList), nodes) })
		})
	}
}

// BenchmarkEnsembleStart takes the time from kubectl apply until three members lead or follow.
func BenchmarkEnsembleStart(b *testing.B) {
	compareStarts(b, func(plain bool) (*scene, string) {
		if plain {
			return newScene(b), testdata(b, "plain-zookeeper.yaml")
		}
		return newScene(b), "---\n{apiVersion: jam2in.com/v1, kind: ArcusZookeeper, metadata: {name: zk}}"
	}, func(c *assert.CollectT, s *scene) {
		for ordinal := range 3 {
			ip := kube.Get(c, s.Namespace, fmt.Sprint("zk-arcus-zk-", ordinal), &corev1.Pod{}).Status.PodIP
			require.NotEmpty(c, ip)
			role, _, _ := zkadmin.Inspect(b.Context(), net.JoinHostPort(ip, strconv.Itoa(zkadmin.ClientPort)))
			require.NotEmpty(c, role)
		}
	})
}
