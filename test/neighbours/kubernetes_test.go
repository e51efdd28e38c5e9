//go:build e2e

package neighbours

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/discovery"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

func TestTheClusterIsKubernetes130(t *testing.T) {
	server, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	require.NoError(t, err)
	assert.Regexp(t, `^v1\.30\.`, server.GitVersion)
	assert.Regexp(t, `^v1\.30\.`, node.Status.NodeInfo.KubeletVersion)
}

func TestAPortForwardFallsBackWhereThereAreNoWebSockets(t *testing.T) {
	home := &kube.Namespace{TB: t, Client: admin, ID: "arcus-system"}
	upgrades, err := kube.ProbeThroughTunnel(t, config, kube.Leader(home))
	require.NoError(t, err)
	assert.Equal(t, []string{"GET refused", "POST upgraded"}, upgrades)
}

func memlimitBytes(t *testing.T, ip string) int64 {
	conn, err := arcus.Dial(t.Context(), fmt.Sprint(ip, ":", arcus.Port))
	require.NoError(t, err)
	defer conn.Close()
	stats, err := conn.Settings(t.Context())
	require.NoError(t, err)
	return stats.Int("maxbytes")
}

func TestWithoutResizingInPlaceAMemlimitRestartsOnlyPodsThatLackRoom(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.createEnsemble(1, func(*arcusv1.ArcusZookeeperSpec) {})
	s.cache.Create(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperRef = new(int32(2)), &arcusv1.ZookeeperReference{Name: s.zk.Name}
		c.Spec.Configuration.Memlimit = 50
		migrate(c)
	})
	s.awaitStart()
	values := s.application().Load(1000, 100)
	raise := func(memlimit int32) (restarted int) {
		before := s.cache.Pods(t)
		s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
			c.Spec.Configuration.Memlimit = memlimit
			c.Spec.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Gi")}
		})
		s.cache.AwaitReady()
		for i, pod := range s.cache.Pods(t) {
			if pod.UID != before[i].UID {
				restarted++
			}
			assert.Equal(t, "1Gi", pod.Spec.Containers[0].Resources.Limits.Memory().String())
			assert.Equal(t, int64(memlimit)<<20, memlimitBytes(t, pod.Status.PodIP))
		}
		assert.GreaterOrEqual(t, values.Kept(), 0.99)
		return restarted
	}

	assert.Equal(t, 2, raise(200), "the pods need a higher limit")
	s.AwaitEvent(arcusv1.ReasonUpdating, "cannot be resized in place")
	assert.Zero(t, raise(400), "the pods have room")
}
