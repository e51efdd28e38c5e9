//go:build e2e

package neighbours

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	defaultZookeeper = "3.9.4"
	oldZookeeper     = "3.8.0"
)

// createEnsemble creates one behind a policy that names neither the operator nor the backup pods.
func (s *scene) createEnsemble(replicas int32, change func(*arcusv1.ArcusZookeeperSpec)) {
	s.zk.Create(func(z *arcusv1.ArcusZookeeper) {
		z.Spec.Replicas, z.Spec.NetworkPolicy, z.Spec.Storage.OnDelete = &replicas, onlyHello(), arcusv1.DeleteVolumes
		change(&z.Spec)
	})
}

// awaitMembers asks each server for its version and for who votes.
func (s *scene) awaitMembers(count int, version string) {
	s.Helper()
	require.Equal(s, fmt.Sprintf("%d/%d", count, count), s.zk.AwaitReady().Status.Ready)
	rig.Await(s, func(c *assert.CollectT) {
		pods := s.zk.Pods(c)
		require.Len(c, pods, count)
		for i := range pods {
			server := fmt.Sprint(pods[i].Status.PodIP, ":", zkadmin.ClientPort)
			figures, err := zkadmin.Monitor(s.Context(), server)
			require.NoError(c, err)
			running, _, _ := strings.Cut(figures["zk_version"], "-")
			assert.Equal(c, version, running, pods[i].Name)
			_, membership, err := zkadmin.Inspect(s.Context(), server)
			require.NoError(c, err)
			assert.Len(c, membership.IDs, count, pods[i].Name)
		}
	})
}

// underWrites checks that a change loses no acknowledged write and no session.
func (s *scene) underWrites(change func()) {
	s.Helper()
	znodes := s.openZnodes()
	finish := znodes.StartWriter(s, 50*time.Millisecond)
	session := znodes.SessionID()
	change()
	acknowledged, lost := finish()
	assert.Empty(s, lost, "of %d acknowledged writes", acknowledged)
	assert.Equal(s, session, znodes.SessionID())
}

func TestZooKeeper39ResizesAndRestartsUnderWrites(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.createEnsemble(3, func(*arcusv1.ArcusZookeeperSpec) {})
	s.awaitMembers(3, defaultZookeeper)

	s.underWrites(func() {
		for _, members := range []int{5, 3} {
			t.Log("it resizes to", members)
			s.zk.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = new(int32(members)) })
			s.awaitMembers(members, defaultZookeeper)
		}

		t.Log("it restarts each member")
		before := s.zk.Pods(t)
		s.zk.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Pod.Annotations = map[string]string{"restart": "now"} })
		s.awaitMembers(3, defaultZookeeper)
		for i, pod := range s.zk.Pods(t) {
			assert.NotEqual(t, before[i].UID, pod.UID)
		}
	})
}

func TestZnodesOutlastAnUpdateFrom38To39AndARestore(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.createEnsemble(3, func(z *arcusv1.ArcusZookeeperSpec) { z.Image.Name = "docker.io/library/zookeeper:" + oldZookeeper })
	s.awaitMembers(3, oldZookeeper)
	_, err := s.openZnodes().Create("/private", []byte("from 3.8"), zk.FlagPersistent, zk.DigestACL(zk.PermAll, "user", "password"))
	require.NoError(t, err)
	assertKept := func() {
		znodes := s.openZnodes()
		_, _, err := znodes.Get("/private")
		require.ErrorIs(t, err, zk.ErrNoAuth)
		require.NoError(t, znodes.AddAuth("digest", []byte("user:password")))
		data, _, err := znodes.Get("/private")
		require.NoError(t, err)
		assert.Equal(t, "from 3.8", string(data))
	}

	t.Log("it is updated")
	s.underWrites(func() {
		s.zk.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Image.Name = "docker.io/library/zookeeper:" + defaultZookeeper })
		s.awaitMembers(3, defaultZookeeper)
	})
	assertKept()

	t.Log("it is backed up, deleted and restored")
	s.Kubectl("apply", "-f", "testdata/backups.yaml")
	s.zk.Edit(func(z *arcusv1.ArcusZookeeper) {
		z.Spec.Backup = &arcusv1.Backup{Schedule: "* * * * *", ClaimName: "backups", Keep: 1}
	})
	rig.Await(t, func(c *assert.CollectT) { assert.NotNil(c, s.zk.Get(c).Status.LastBackupTime) })
	s.zk.Delete()
	s.zk.AwaitGone()
	for ordinal := range 3 {
		s.AwaitGone(fmt.Sprint("data-test-arcus-zk-", ordinal), &corev1.PersistentVolumeClaim{})
	}
	s.createEnsemble(1, func(z *arcusv1.ArcusZookeeperSpec) { z.Restore = &arcusv1.Restore{ClaimName: "backups"} })
	s.awaitMembers(1, defaultZookeeper)
	assertKept()
}
