//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestAStallOfTheOnlyZooKeeperMemberCostsNoKey(t *testing.T) {
	t.Parallel()
	s := withEnsemble(t, 1)
	s.createCache(2, func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.SessionTimeoutSeconds = 10 })
	member, survivors, session := &s.zk.Pods(t)[0], s.mark(), s.sessionOf(t, s.pod(t, 0))

	newKiller(t, member).aimSignal(member, "java", "STOP")()
	rig.Await(t, func(c *assert.CollectT) {
		log, _ := s.TryKubectl("", "logs", member.Name, "-c", "zookeeper")
		assert.Regexp(c, `(?s)only member had stalled.*"phase":"Joined"`, log)
	})
	s.openZnodes(managedServer)
	assert.Never(t, func() bool { return s.sessionOf(t, s.pod(t, 0)) != session }, 12*time.Second, time.Second)
	assert.Equal(t, 2, survivors())
}

func TestAServerThatOutgrowsItsLimitIsSaidToHaveRunOutOfMemory(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(1, func(c *arcusv1.ArcusMemcached) {
		c.Spec.Configuration.Memlimit, c.Spec.Resources.Limits = 64, corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("66Mi")}
	})
	// Just below the limit the kernel pages the programs out and in, which can stall the server until its agent restarts it.
	// Large values get past that stretch in few requests, and a restarted server is filled again.
	rig.Await(t, func(c *assert.CollectT) {
		pod := s.pod(c, 0)
		// On cgroup v2 the kernel kills the agent too.
		if ended := pod.Status.ContainerStatuses[0].LastTerminationState.Terminated; ended != nil && ended.Reason == "OOMKilled" {
			return
		}
		if log, _ := s.TryKubectl("", "logs", pod.Name); assert.Contains(c, log, "its container ran out of memory") {
			return
		}
		s.use(c, pod, func(conn *arcus.Conn) {
			for i := range 1000 {
				require.NoError(c, conn.Set(t.Context(), fmt.Sprint(i), make([]byte, 100_000), 0))
			}
		})
	})
}
