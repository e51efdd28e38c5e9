//go:build e2e

package storage

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/backup"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func (s *scene) awaitHealthyBackups() *metav1.Time {
	s.Helper()
	return s.zk.Await(arcusv1.ConditionBackupHealthy, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "").Status.LastBackupTime
}

func (s *scene) awaitFailedBackups(words string) {
	s.Helper()
	s.zk.Await(arcusv1.ConditionBackupHealthy, metav1.ConditionFalse, arcusv1.ReasonBackupFailed, words)
	s.Log(s.zk.AwaitFault(arcusv1.ReasonBackupFailed, words).Status.Message)
}

func (s *scene) backUp(flags ...string) string {
	s.Helper()
	output, err := s.plugin(append([]string{"backup"}, flags...)...)
	require.NoError(s, err, output)
	return output
}

func TestBackupsRunUnderAQuotaAndSayWhenItIsUsedUp(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		s.Apply(backupClaim)
		s.setQuota(`{requests.cpu: 1, requests.memory: 700Mi, limits.cpu: 2, limits.memory: 700Mi}`)
		s.start(`{replicas: 1, resources: {requests: {cpu: 100m}, limits: {cpu: 1}}, backup: {schedule: "* * * * *", claimName: backups}}`)
		before := s.awaitHealthyBackups()

		s.setQuota(`{requests.cpu: 1, requests.memory: 700Mi, limits.cpu: 1, limits.memory: 700Mi}`)
		s.awaitFailedBackups("exceeded quota: quota")
		s.setQuota(`{requests.cpu: 1, requests.memory: 700Mi, limits.cpu: 2, limits.memory: 700Mi}`)
		assert.True(s, before.Before(s.awaitHealthyBackups()))
		s.zk.AwaitReady()
	})
}

// It runs alone, since its pods have to request most of two processors.
func TestEveryPodIsAdmittedWhereTheCachesAre(t *testing.T) {
	s := newScene(t, "3.9.4")
	s.Apply(backupClaim)
	s.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: range}, spec: {limits: [
  {type: Pod, min: {cpu: 60m, memory: 200Mi}, max: {cpu: 400m}, maxLimitRequestRatio: {cpu: 4}}]}}`)
	s.setQuota(`{requests.cpu: 2, limits.cpu: 2, limits.memory: 4Gi}`)
	s.Apply(`{apiVersion: jam2in.com/v1, kind: ArcusMemcached, metadata: {name: shared}, spec: {replicas: 1, resources: {limits: {cpu: 100m}}}}`)
	s.Cache("shared").AwaitReady()
	s.patch(`{backup: {schedule: %s, claimName: backups}}`, yearly)
	s.zk.Await(arcusv1.ConditionBackupHealthy, metav1.ConditionFalse, arcusv1.ReasonNoBackupYet, "kubectl arcus backup")
	s.backUp("amc/shared")
	s.awaitHealthyBackups()
}

func TestABackupComesOnTimeInItsZoneAndEachFailureSaysWhy(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		s.onSmallDisk("backups", "{}")
		s.start(`replicas: 1`)
		seoul, err := time.LoadLocation("Asia/Seoul")
		require.NoError(s, err)
		due := time.Now().In(seoul).Add(80 * time.Second).Truncate(time.Minute)
		s.patch(`{backup: {schedule: "%d %d * * *", timeZone: Asia/Seoul, claimName: backups, keep: 1}}`, due.Minute(), due.Hour())
		s.awaitHealthyBackups()
		assert.True(s, due.Equal(kube.Get(s, s.Namespace, "shared-arcus-zk", &batchv1.CronJob{}).Status.LastScheduleTime.Time))
		good := s.host(s, "backups", "ls")

		s.host(s, "backups", fill)
		output, err := s.plugin("backup")
		require.Error(s, err)
		assert.Contains(s, output, "the volume for backups is full")
		s.awaitFailedBackups("the last backup failed: the volume for backups is full (no space left on device): give its claim more room")
		s.host(s, "backups", "rm ballast")
		s.backUp()
		s.awaitHealthyBackups()
		assert.NotEqual(s, good, s.host(s, "backups", "ls"))

		s.Log("the members do not know the password that a job is given")
		rig.Await(s, func(c *assert.CollectT) {
			assert.NotContains(c, s.Kubectl("get", "jobs"), "Running")
		})
		good = s.host(s, "backups", "ls")
		s.patch(`{paused: true}`)
		s.zk.Await(arcusv1.ConditionProgressing, metav1.ConditionFalse, arcusv1.ReasonPaused, "")
		kube.Edit(s.Namespace, "shared-arcus-zk", func(secret *corev1.Secret) { secret.Data["password"] = []byte("another") })
		_, err = s.plugin("backup")
		require.Error(s, err)
		s.awaitFailedBackups("ZooKeeper does not know this password as its super user's")
		assert.Equal(s, good, s.host(s, "backups", "ls"))
		assert.Contains(s, s.backUp("--list"), good[:len(good)-1])
	})
}

func (s *scene) largeSession() *zookeeper.Session {
	session, err := zookeeper.Target{Address: s.memberAddress(s), Dial: zookeeper.DialDirect, LargestZnode: backup.LargestZnode}.Open(s.Context())
	require.NoError(s, err)
	s.Cleanup(session.Close)
	return session
}

func TestJVMOptionsTakeEffectAndALargeZnodeIsRestored(t *testing.T) {
	onEachZooKeeper(t, func(s *scene) {
		s.Apply(backupClaim)
		s.start(`{replicas: 1, storage: {onDelete: Delete}, backup: {schedule: %s, claimName: backups},
			pod: {env: [{name: JVMFLAGS, value: "-XX:MaxRAMPercentage=40 -XX:+PrintCommandLineFlags -Djute.maxbuffer=4194304"}]}}`, yearly)
		assert.Contains(s, s.Kubectl("logs", firstPod, "-c", "zookeeper"), "-XX:MaxHeapSize=214958080 ", "205 of 512 MiB")
		large := bytes.Repeat([]byte{0xff}, 2<<20)
		require.NoError(s, s.largeSession().Create(s.Context(), "/large", large))
		s.backUp("shared")
		s.zk.Delete()
		s.AwaitGone(firstClaim, &corev1.PersistentVolumeClaim{})

		s.create(`{replicas: 1, restore: {claimName: backups}}`)
		s.zk.AwaitFault(arcusv1.ReasonRestoreFailed, "set jute.maxbuffer to 3145728 or more in spec.configuration.properties")
		assert.Contains(s, s.backUp("--list"), ".zkbackup")
		s.patch(`{configuration: {properties: {jute.maxbuffer: "3145728"}}}`)
		s.zk.AwaitReady()
		restored, err := s.largeSession().Get(s.Context(), "/large")
		require.NoError(s, err)
		assert.True(s, bytes.Equal(large, restored.Data))
	})
}
