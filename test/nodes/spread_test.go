//go:build e2e

package nodes

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

func TestPodsSpreadByHostAndByZoneWhereThereAreZones(t *testing.T) {
	s := newScene(t)
	large := kube.Get(t, s.Namespace, nodes[0], &corev1.Node{})
	for _, name := range nodes[1:] {
		small := kube.Get(t, s.Namespace, name, &corev1.Node{})
		require.NotContains(t, small.Labels, corev1.LabelTopologyZone)
		require.Greater(t, large.Status.Allocatable.Memory().Value(), 2*small.Status.Allocatable.Memory().Value())
	}

	s.zk.Create(asItComes).AwaitReady()
	assert.ElementsMatch(t, nodes, nodesOf(s.zk.Pods(t)))
	assert.ElementsMatch(t, nodes, s.placeCache("plain", 3))

	t.Log("a constraint on zones that no node has voids the one on hosts, so these nodes can tell the difference")
	assert.NotSubset(t, s.placeCache("paired", 3, func(c *arcusv1.ArcusMemcached) {
		for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
			c.Spec.Pod.TopologySpreadConstraints = append(c.Spec.Pod.TopologySpreadConstraints,
				corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway})
		}
	}), nodes)

	t.Log("of two pods, one goes to the node that has a zone to itself, whichever that is")
	t.Cleanup(func() { s.Kubectl("label", "nodes", "--all", corev1.LabelTopologyZone+"-") })
	for i, alone := range nodes[1:] {
		s.Kubectl("label", "nodes", "--all", "--overwrite", corev1.LabelTopologyZone+"=shared")
		s.Kubectl("label", "node", alone, "--overwrite", corev1.LabelTopologyZone+"=alone")
		placed := s.placeCache(fmt.Sprint("zoned", i), 2)
		assert.Contains(t, placed, alone)
		assert.NotEqual(t, placed[0], placed[1])
	}
}

// placeCache returns the nodes that a new cache's pods get, and frees them again.
func (s *scene) placeCache(name string, replicas int32, changes ...func(*arcusv1.ArcusMemcached)) []string {
	// Pods of this size prefer the large node, wherever the operator's own happen to be.
	small := kube.Get(s, s.Namespace, nodes[1], &corev1.Node{}).Status.Allocatable.Memory()
	size := corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(small.Value()/3, resource.BinarySI)}
	cache := s.createCache(name, replicas, append(changes, func(c *arcusv1.ArcusMemcached) {
		c.Spec.Resources = corev1.ResourceRequirements{Requests: size, Limits: size}
	})...)
	placed := nodesOf(cache.Pods(s))
	s.Logf("cache %s is on %s", name, placed)
	cache.Delete()
	cache.AwaitGone()
	return placed
}
