//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const managedServer = "zk-arcus-zk-client:2181"

// withEnsemble returns a scene with an ArcusZookeeper named "zk".
func withEnsemble(t testing.TB, replicas int32, changes ...func(*arcusv1.ArcusZookeeper)) *scene {
	s := newScene(t)
	s.createEnsemble(replicas, changes...)
	s.zk.AwaitReady()
	s.openZnodes(managedServer)
	return s
}

func (s *scene) createEnsemble(replicas int32, changes ...func(*arcusv1.ArcusZookeeper)) {
	s.zk.Create(func(ensemble *arcusv1.ArcusZookeeper) {
		ensemble.Spec.Replicas = &replicas
		for _, change := range changes {
			change(ensemble)
		}
	})
}

func (s *scene) setMembers(replicas int32) {
	s.zk.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = &replicas })
}

// awaitMembers waits until the ensemble is Ready, and checks ZooKeeper's own idea of who votes.
func (s *scene) awaitMembers(count int) {
	s.Helper()
	status := s.zk.AwaitReady().Status
	require.Equal(s, fmt.Sprintf("%d/%d", count, count), status.Ready)
	require.Len(s, s.zk.Pods(s), count)
	rig.Await(s, func(c *assert.CollectT) {
		config := s.zkConfig(c)
		assert.Equal(c, []int{count, count}, []int{len(config.IDs), config.Highest()})
	})
}

func (s *scene) zkConfig(t require.TestingT) zkadmin.Config {
	data, _, err := s.znodes.Get("/zookeeper/config")
	require.NoError(t, err)
	config, err := zkadmin.ParseConfig(string(data))
	require.NoError(t, err)
	return config
}

// awaitZnode reads through a new session, as a client that arrives after a fault does.
func (s *scene) awaitZnode(name string, exists bool) {
	s.Helper()
	s.openZnodes(managedServer)
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, exists, s.znodes.Stat(c, name) != nil, name) })
}

// wipeMembers gives members new, empty volumes. They are all down before any comes back.
func (s *scene) wipeMembers(ordinals ...int) {
	s.Helper()
	var claims, pods []string
	old := map[string]*corev1.Pod{}
	for _, ordinal := range ordinals {
		name := fmt.Sprint("zk-arcus-zk-", ordinal)
		claims, pods, old[name] = append(claims, "pvc/data-"+name), append(pods, "pod/"+name), kube.Get(s, s.Namespace, name, &corev1.Pod{})
	}
	s.Kubectl(append([]string{"delete", "--wait=false"}, append(claims, pods...)...)...)
	for name, pod := range old {
		rig.Await(s, func(c *assert.CollectT) {
			assert.NotEqual(c, pod.UID, kube.Get(c, s.Namespace, name, &corev1.Pod{}).UID)
		})
	}
}

// startWriter creates znodes until the result is called, which checks that no acknowledged one is missing
// and that the session never expired.
func (s *scene) startWriter() (verify func()) {
	session, finish := s.znodes.SessionID(), s.znodes.StartWriter(s, 20*time.Millisecond)
	return func() {
		s.Helper()
		acknowledged, lost := finish()
		require.Empty(s, lost, "of %d acknowledged writes", acknowledged)
		assert.Equal(s, session, s.znodes.SessionID())
	}
}
