//go:build e2e

package e2e

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	storagev1 "k8s.io/api/storage/v1"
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

	s.Ensemble("test").Delete()
	s.Kubectl("scale", "mc/test", "--replicas=2")
	s.cache.AwaitReady()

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
	s.Kubectl("delete", "namespace", s.ID, "--wait=false")
	rig.Await(t, func(c *assert.CollectT) { assert.Empty(c, slices.Concat(s.cache.Pods(c), s.zk.Pods(c))) })
	// If it has seen them terminating, Kubernetes looks again only after five minutes, or a change.
	_, _ = s.TryKubectl("", "annotate", "namespace", s.ID, "wake=up")
	s.Kubectl("wait", "--for=delete", "namespace/"+s.ID, "--timeout=-1s")
}

func TestAMissingOrRigidStorageClassShowsInTheMessage(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.createEnsemble(1, func(z *arcusv1.ArcusZookeeper) { z.Spec.Storage.StorageClassName = &s.ID })
	s.cache.Create(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperRef = new(int32(0)), &arcusv1.ZookeeperReference{Name: "zk"}
	})
	s.cache.AwaitFault(arcusv1.ReasonZooKeeperUnreachable, `StorageClass "`+s.ID)

	var classes storagev1.StorageClassList
	require.NoError(t, admin.List(t.Context(), &classes))
	i := slices.IndexFunc(classes.Items, func(class storagev1.StorageClass) bool {
		return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
	})
	require.GreaterOrEqual(t, i, 0, "the cluster needs a default StorageClass")
	rigid := &classes.Items[i]
	rigid.ObjectMeta, rigid.AllowVolumeExpansion = metav1.ObjectMeta{Name: s.ID}, nil
	require.NoError(t, admin.Create(t.Context(), rigid))
	t.Cleanup(func() { assert.NoError(t, admin.Delete(context.Background(), rigid)) })
	s.cache.AwaitReady()

	s.Kubectl("patch", "zk/zk", "--type=merge", "-p", `{"spec":{"storage":{"size":"2Gi"}}}`)
	s.zk.AwaitFault(arcusv1.ReasonVolumeFailed, "allow expansion")
}
