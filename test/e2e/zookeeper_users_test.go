//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestAnEmptySpecGetsAnEnsembleThatGoesWithIt(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Apply(example(t, "minimal.yaml"))
	assert.Equal(t, "3/3", s.cache.AwaitReady().Status.Ready)
	status := s.Ensemble("test").AwaitReady().Status
	assert.Equal(t, "test-arcus-zk-client."+s.ID+".svc."+cluster.ClusterDomain+":2181", status.ConnectString)
	assert.Regexp(t, `test +\w+ +3/3 +test-arcus-zk-\d`, s.Kubectl("get", "zk"))

	s.cache.Delete(client.PropagationPolicy(metav1.DeletePropagationForeground))
	rig.Await(t, func(c *assert.CollectT) {
		left, _ := s.TryKubectl("", "get", "arcus,pods,pvc,services,secrets", "-o", "name")
		assert.Empty(c, left)
	})
}

func TestAnEnsembleInUseHoldsItsDeletion(t *testing.T) {
	t.Parallel()
	s := withEnsemble(t, 1)
	s.createCache(1)
	s.zk.Delete()
	s.zk.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonDeleting, "ArcusMemcached test")
	s.Kubectl("scale", "mc/test", "--replicas=2")
	s.cache.AwaitReady()
	s.cache.Delete()
	s.zk.AwaitGone()

	// The kept volume shows that the cache could still remove its znodes.
	s.createEnsemble(1)
	s.zk.AwaitReady()
	s.awaitZnode(cacheList, false)

	s.createCache(1)
	s.zk.Delete(client.PropagationPolicy(metav1.DeletePropagationForeground))
	s.zk.AwaitGone()
	s.cache.AwaitFault(arcusv1.ReasonZooKeeperUnreachable, "spec.zookeeperRef")

	s.createEnsemble(1)
	s.cache.AwaitReady()
	s.Kubectl("delete", "namespace", s.ID)
}

func TestAMissingStorageClassShowsOnTheCache(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.createEnsemble(1, func(z *arcusv1.ArcusZookeeper) { z.Spec.Storage.StorageClassName = new("missing") })
	s.cache.Create(func(c *arcusv1.ArcusMemcached) { c.Spec.ZookeeperRef = &arcusv1.ZookeeperReference{Name: "zk"} })
	s.cache.AwaitFault(arcusv1.ReasonZooKeeperUnreachable, `StorageClass "missing"`)
	assert.False(t, s.Has(t, "test-arcus-mc-0", &corev1.Pod{}))
}
