//go:build e2e

package nodes

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Kubernetes notices a lost node after 50 s and evicts a plain pod 300 s later. This leaves it over a minute more.
const plainPatience = 7 * time.Minute

// casualty is a cache pod on the lost node, with the seconds that it took to leave the ring and to be replaced in it.
type casualty struct {
	*scene
	pod           *corev1.Pod
	out, replaced float64
}

// BenchmarkPowerLoss cuts the power of one node that has a pod of each kind, and the leading operator.
func BenchmarkPowerLoss(b *testing.B) {
	plain, ours := &casualty{scene: newScene(b)}, &casualty{scene: newScene(b)}
	node := ours.nodeOfLeadingOperator()
	ours.Kubectl("cordon", node)
	for _, c := range []*casualty{plain, ours} {
		c.Kubectl("apply", "-f", "../../examples/standalone-zookeeper.yaml")
		c.openZnodes("zookeeper." + c.ID + ".svc:2181")
	}
	ours.Kubectl("uncordon", node)

	ours.createCache("test", 3, func(c *arcusv1.ArcusMemcached) {
		c.Spec.ZookeeperRef, c.Spec.ZookeeperServers = nil, []string{"zookeeper:2181"}
	})
	ours.pod, plain.pod = ours.podOn(node, ours.cache.Pods(b)), plain.startPlainPodOn(node)

	ours.cutPower(node)
	cut := time.Now()
	for ; time.Since(cut) < plainPatience && (plain.replaced == 0 || ours.replaced == 0); time.Sleep(100 * time.Millisecond) {
		plain.look(cut)
		ours.look(cut)
	}
	waited := time.Since(cut).Seconds()
	require.NotContains(b, []float64{plain.out, ours.out, ours.replaced}, 0.0)

	b.Run("plain", func(b *testing.B) {
		figures := map[string]float64{"s-out": plain.out, "s-replaced": plain.replaced}
		if plain.replaced == 0 {
			b.Log(plain.Kubectl("get", "pod", plain.pod.Name))
			figures = map[string]float64{"s-out": plain.out, "s-waited-in-vain": waited}
		}
		rig.Report(b, figures)
	})
	b.Run("operator", func(b *testing.B) {
		rig.Report(b, map[string]float64{"s-out": ours.out, "s-replaced": ours.replaced, "out/plain": ours.out / plain.out})
	})
}

func (c *casualty) look(cut time.Time) {
	if c.out == 0 && !slices.Contains(c.ring(c), addressOf(c.pod)) {
		c.out = time.Since(cut).Seconds()
	}
	if c.replaced == 0 && c.isReplaced(c, c.pod) {
		c.replaced = time.Since(cut).Seconds()
	}
}

func (s *scene) startPlainPodOn(node string) (pod *corev1.Pod) {
	const name = "test-arcus-mc-0"
	s.znodes.Add(s, cacheList, fmt.Sprintf("/arcus/cache_server_mapping/%s.test-arcus-mc.%s.svc.%s:11211/test", name, s.ID, os.Getenv("CLUSTER_DOMAIN")))
	s.onlyOn(node, func() {
		s.Kubectl("apply", "-f", "../e2e/testdata/plain-statefulset.yaml")
		rig.Await(s, func(c *assert.CollectT) {
			pod = kube.Get(c, s.Namespace, name, &corev1.Pod{})
			assert.Contains(c, s.ring(c), addressOf(pod))
		})
	})
	return pod
}
