//go:build e2e

package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func (s *scene) startCache(name string, change func(*arcusv1.ArcusMemcachedSpec)) *kube.Cache {
	return s.CreateCache(name, func(cache *arcusv1.ArcusMemcached) {
		cache.Spec.Replicas = new(int32(1))
		change(&cache.Spec)
	})
}

func TestAnEnsembleWaitsForTheCachesOfOtherNamespaces(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		s.start(`replicas: 1`)
		other, ip := s.elsewhere(), kube.Get(s, s.Namespace, "shared-arcus-zk-client", &corev1.Service{}).Spec.ClusterIP
		named := other.startCache("named", func(c *arcusv1.ArcusMemcachedSpec) {
			c.ZookeeperServers = []string{"shared-arcus-zk-client." + s.ID + ".svc"}
		})
		numbered := other.startCache("numbered", func(c *arcusv1.ArcusMemcachedSpec) { c.ZookeeperServers = []string{ip + "/chroot"} })
		named.AwaitReady()
		numbered.AwaitReady()

		s.zk.Delete()
		s.zk.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonDeleting, "ArcusMemcached "+other.ID+"/named, "+other.ID+"/numbered")
		s.patch(`{backup: {schedule: %s, claimName: missing}}`, yearly)
		s.zk.AwaitFault(arcusv1.ReasonBackupFailed, other.ID+"/named")
		s.patch(`{backup: null}`)
		named.Delete()
		s.zk.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonDeleting, "ArcusMemcached "+other.ID+"/numbered")
		numbered.Delete()
		numbered.AwaitGone()
		s.zk.AwaitGone()
	})
}

func TestAnEnsembleWaitsForACacheThatIsOutOfTheRing(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		s.Apply(backupClaim)
		s.start(`{replicas: 1, backup: {schedule: %s, claimName: backups}}`, yearly)
		ip := kube.Get(s, s.Namespace, "shared-arcus-zk-client", &corev1.Service{}).Spec.ClusterIP
		byNumber := func(c *arcusv1.ArcusMemcachedSpec) { c.ZookeeperServers = []string{ip} }
		idle, leaving := s.startCache("idle", byNumber), s.startCache("leaving", byNumber)
		idle.AwaitReady()
		leaving.AwaitReady()

		s.Log("A copy has the claims too, and serves nobody")
		s.backUp()
		copied := s.Ensemble("copy").Create(func(z *arcusv1.ArcusZookeeper) {
			z.Spec.Replicas, z.Spec.Image.Name = new(int32(1)), s.image()
			z.Spec.Restore = &arcusv1.Restore{ClaimName: "backups"}
		})
		copied.AwaitReady()
		copied.Delete()
		copied.AwaitGone()

		idle.Edit(func(cache *arcusv1.ArcusMemcached) { cache.Spec.Replicas = new(int32(0)) })
		pod := leaving.Pods(s)[0].Name
		kube.Edit(s.Namespace, pod, func(pod *corev1.Pod) { pod.Finalizers = []string{"arcus.test/held"} })
		leaving.Delete()
		znodes := s.znodes()
		rig.Await(s, func(c *assert.CollectT) {
			assert.Empty(c, znodes.List(c, "/arcus/cache_list/idle"))
			assert.Empty(c, znodes.List(c, "/arcus/cache_list/leaving"))
		})
		s.zk.Delete()
		s.zk.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonDeleting, "ArcusMemcached idle, leaving")

		kube.Edit(s.Namespace, pod, func(pod *corev1.Pod) { pod.Finalizers = nil })
		idle.Delete()
		s.zk.AwaitGone()
	})
}

func TestACacheOfAnotherNameComesUpOnARestoredEnsemble(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		onShared := func(c *arcusv1.ArcusMemcachedSpec) {
			c.ServiceCode, c.ZookeeperRef = "code", &arcusv1.ZookeeperReference{Name: "shared"}
		}
		s.Apply(backupClaim)
		s.start(`{replicas: 1, storage: {onDelete: Delete}, backup: {schedule: %s, claimName: backups}}`, yearly)
		old := s.startCache("old", onShared)
		old.AwaitReady()
		s.backUp()
		old.Delete()
		s.zk.Delete()
		s.AwaitGone(firstClaim, &corev1.PersistentVolumeClaim{})

		s.start(`{replicas: 1, restore: {claimName: backups}}`)
		s.startCache("new", onShared).AwaitReady()
		s.AwaitEvent("TookOver", s.ID+"/old")
	})
}
