//go:build integration

package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestBadEnsembleSpecsAreRefusedWithTheField(t *testing.T) {
	t.Parallel()
	for field, specs := range map[string][]string{
		"spec.replicas":         {`replicas: 0`, `replicas: 10`},
		"spec.storage.size":     {`storage: {size: 1}`, `storage: {size: -1Gi}`, `storage: {size: 1GB}`},
		"spec.storage.onDelete": {`storage: {onDelete: Keep}`},
		"spec.backup.schedule":  {`backup: {schedule: daily, claimName: c}`, `backup: {schedule: "* * * * * *", claimName: c}`},
		"spec.backup.claimName": {`backup: {schedule: "@daily"}`},
		"spec.backup.timeZone": {
			`backup: {schedule: "@daily", claimName: c, timeZone: Seoul}`, `backup: {schedule: "@daily", claimName: c, timeZone: "+09:00"}`,
			`backup: {schedule: "@daily", claimName: c, timeZone: Local}`,
		},
		"goes into timeZone":     {`backup: {schedule: "TZ=Asia/Seoul 0 3 * * *", claimName: c}`},
		"spec.restore.claimName": {`restore: {}`, `restore: {claimName: c, s3: {endpoint: h, bucket: abc, credentialsSecretName: s}}`},
		"spec.restore.s3.endpoint": {
			`restore: {s3: {endpoint: "https://h/abc", bucket: abc, credentialsSecretName: s}}`,
			`restore: {s3: {endpoint: "key:secret@h", bucket: abc, credentialsSecretName: s}}`,
		},
		"spec.restore.s3.bucket": {`restore: {s3: {endpoint: h, bucket: "s3://abc", credentialsSecretName: s}}`},
		"spec.restore.s3.ca":     {`restore: {s3: {endpoint: h, bucket: abc, credentialsSecretName: s, ca: {}}}`},
		"did you mean 1Gi?":      {`storage: {size: 1}`, `storage: {size: 1m}`, `storage: {size: 1GB}`, `storage: {size: "1 gi"}`},
		"did you mean 512Mi?":    {`storage: {size: 512}`, `storage: {size: 512m}`, `storage: {size: 512MB}`},
		"spec.pod.env":           {`pod: {env: [{name: ZK_SERVER_HEAP}]}`, `pod: {env: [{name: ZOO_SERVERS}]}`},
		"spec.configuration.properties": {
			`configuration: {properties: {skipACL: "yes"}}`, `configuration: {properties: {server.9: x}}`,
			`configuration: {properties: {admin.enableServer: "true"}}`, `configuration: {properties: {tickTime: "1"}}`,
			`configuration: {properties: {"a=b\nskipACL": "yes"}}`,
		},
	} {
		for _, spec := range specs {
			assert.ErrorContains(t, tryCreate(t, "ArcusZookeeper", "zk", spec), field, spec)
		}
	}
	assert.NoError(t, tryCreate(t, "ArcusZookeeper", "zk",
		`backup: {schedule: "0 3 * * *", timeZone: Asia/Seoul, s3: {endpoint: " HTTP://h:9000/", bucket: abc, credentialsSecretName: s}}`))
	assert.ErrorContains(t, tryCreate(t, "ArcusMemcached", "test", `zookeeperRef: {name: zk}, zookeeperServers: [zk]`), "spec.zookeeperRef")
}

func TestWhatCannotChangeIsRefused(t *testing.T) {
	t.Parallel()
	namespace := kube.NewNamespace(t, admin)
	namespace.Ensemble("zk").Create(func(*arcusv1.ArcusZookeeper) {})
	namespace.CreateCache("own", func(*arcusv1.ArcusMemcached) {})
	namespace.CreateCache("ref", func(c *arcusv1.ArcusMemcached) { c.Spec.ZookeeperRef = &arcusv1.ZookeeperReference{Name: "zk"} })
	namespace.Kubectl("patch", "zk/zk", "--subresource=status", "--type=merge", "-p", `{"status":{"volumeSize":"2Gi"}}`)
	for _, test := range [][3]string{
		{"zk/zk", `{"storage":{"size":"1Ti"}}`, "patched"},
		{"zk/zk", `{"storage":{"size":"2Gi"}}`, "patched"},
		{"zk/zk", `{"storage":{"size":"2047Mi"}}`, "cannot shrink"},
		{"zk/zk", `{"storage":null}`, "cannot shrink"},
		{"zk/zk", `{"storage":{"storageClassName":""}}`, "spec.storage.storageClassName"},
		{"zk/zk", `{"storage":{"ephemeral":true}}`, "spec.storage.ephemeral"},
		{"zk/zk", `{"restore":{"claimName":"c"}}`, "spec.restore"},
		{"mc/own", `{"zookeeperRef":{"name":"zk"}}`, "spec.zookeeperRef"},
		{"mc/own", `{"zookeeperServers":["zk"]}`, "spec.zookeeperServers"},
		{"mc/ref", `{"zookeeperRef":null}`, "spec.zookeeperRef"},
	} {
		output, _ := namespace.TryKubectl("", "patch", test[0], "--type=merge", "-p", `{"spec":`+test[1]+`}`)
		assert.Contains(t, output, test[2], test[1])
	}
}

// This cluster has no StorageClass, and its pods run no ZooKeeper.
func ownsItsEnsemble(s *scene) {
	cache := s.CreateCache("test", func(c *arcusv1.ArcusMemcached) { c.Spec.NetworkPolicy = &arcusv1.NetworkPolicy{} })
	cache.AwaitFault(arcusv1.ReasonZooKeeperUnreachable, "no default StorageClass")
	assert.False(s, s.Has(s, workload, &appsv1.StatefulSet{}))

	own := s.Ensemble("test")
	own.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = new(int32(1)) })
	cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Image.PullSecrets = []corev1.LocalObjectReference{{Name: "mirror"}}
	})
	rig.Await(s, func(c *assert.CollectT) {
		spec := own.Get(c).Spec
		assert.Len(c, spec.Image.PullSecrets, 1)
		assert.True(c, spec.NetworkPolicy.IsEnabled())
		assert.EqualValues(c, 1, *kube.Get(c, s.Namespace, "test-arcus-zk", &appsv1.StatefulSet{}).Spec.Replicas)
	})
	cache.Delete()
	own.AwaitGone()

	s.Ensemble("taken").Create(func(z *arcusv1.ArcusZookeeper) { z.Spec.Paused = true })
	s.CreateCache("taken", func(*arcusv1.ArcusMemcached) {}).AwaitFault(arcusv1.ReasonNotOwned, "spec.zookeeperRef")
}

// This is also how a formed ensemble looks when it is restored without its Service.
func keepsSilentMembers(s *scene) {
	ensemble := s.Ensemble("zk").Create(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas, z.Spec.Storage.Ephemeral = new(int32(2)), true })
	rig.Await(s, func(c *assert.CollectT) {
		pod := kube.Get(c, s.Namespace, "zk-arcus-zk-1", &corev1.Pod{})
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "zookeeper", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
		require.NoError(c, admin.Status().Update(s.Context(), pod))
	})

	ensemble.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = new(int32(1)) })
	rig.Await(s, func(c *assert.CollectT) { assert.EqualValues(c, 2, ensemble.Get(c).Status.ObservedGeneration) })
	assert.EqualValues(s, 2, *kube.Get(s, s.Namespace, "zk-arcus-zk", &appsv1.StatefulSet{}).Spec.Replicas)
}
