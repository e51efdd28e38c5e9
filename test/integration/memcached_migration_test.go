//go:build integration

package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const claim = "/arcus_operator/test"

// These share the root of one ensemble, so they run one after another.
func TestMigration(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	for name, run := range map[string]func(*scene, *kube.Cache){
		"updates with an extra node":              updatesWithExtraNode,
		"updates without one that finds no room":  updatesWithoutRoom,
		"updates plainly on servers too old":      updatesOldServersPlainly,
		"updates plainly to servers that cannot":  updatesToUnableServersPlainly,
		"names the cure for an agent that cannot": namesTheCureForAnUnableAgent,
		"is not Ready while a record is there":    reportsHandovers,
		"tells agents of a short deletion":        tellsAgentsOfAShortDeletion,
		"makes up for older grace periods":        makesUpForOlderGracePeriods,
		"is withdrawn before all nodes stop":      isWithdrawnBeforeStopping,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, server)
			s.kubelet.with(func() { s.ensemble.Chroot, s.znodes.Chroot = "", "" })
			cache := s.create("test", 2, migrating)
			cache.AwaitReady()
			s.kubelet.takeHistory()
			run(s, cache)
			cache.Delete()
			cache.AwaitGone()
			assert.Empty(t, s.znodes.List(t, "/arcus_operator"))
		})
	}
	t.Run("says that a chroot rules it out", func(t *testing.T) {
		s := newScene(t, server)
		s.create("test", 1, migrating).Await(arcusv1.ConditionMigrationActive, metav1.ConditionFalse, arcusv1.ReasonEnsembleHasChroot, "without one")
		s.Cache("test").AwaitReady()
		assert.Empty(t, s.znodes.List(t, claim))
	})
}

func migrating(c *arcusv1.ArcusMemcached) {
	c.Spec.Migration = &arcusv1.Migration{Enabled: true, RateLimitKBPerSecond: 2, TimeLimitSeconds: 5}
}

func moreThreads(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.Threads++ }

func updatesWithExtraNode(s *scene, cache *kube.Cache) {
	cache.Edit(moreThreads)
	cache.AwaitReady()
	assert.Equal(s, "+2 -1 +1 -0 +0 -2", s.kubelet.takeHistory())

	// A mistake costs no node, since the extra one meets it first.
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "unpullable" })
	cache.AwaitFault(arcusv1.ReasonImagePullFailed, "test-arcus-mc-2")
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "" })
	assert.Equal(s, "2/2", cache.AwaitReady().Status.Ready)
	assert.Empty(s, s.kubelet.takeHistory())
	s.kubelet.with(func() { assert.Empty(s, s.kubelet.unregistered) })
}

func updatesWithoutRoom(s *scene, cache *kube.Cache) {
	s.kubelet.with(func() { s.kubelet.unschedulable = "test-arcus-mc-2" })
	cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
	})
	cache.AwaitFault(arcusv1.ReasonUnschedulable, "test-arcus-mc-2")
	s.AwaitEvent("NoRoom", "without an extra node")
	cache.AwaitReady()
	assert.Equal(s, "-1 +1 -0 +0", s.kubelet.takeHistory())
	rig.Await(s, func(c *assert.CollectT) { assert.NotContains(c, cache.Get(c).Annotations, arcusv1.NoRoomAnnotation) })
}

func updatesOldServersPlainly(s *scene, cache *kube.Cache) {
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name, c.Spec.Migration = "too-old", nil })
	cache.AwaitReady()
	s.kubelet.takeHistory()
	cache.Edit(migrating)
	cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionFalse, arcusv1.ReasonServerTooOld, "1.13.4")
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "" })
	cache.AwaitReady()
	assert.Equal(s, "-1 +1 -0 +0", s.kubelet.takeHistory())
	cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
}

func updatesToUnableServersPlainly(s *scene, cache *kube.Cache) {
	for image, reason := range map[string]string{"too-old": arcusv1.ReasonServerTooOld, "no-cas": arcusv1.ReasonNoCAS} {
		cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = image })
		cache.AwaitReady()
		cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionFalse, reason, "")
		assert.Equal(s, "+2 -1 +1 -2 -0 +0", s.kubelet.takeHistory())
		assert.Empty(s, s.znodes.List(s, claim), "the agents are not to try")

		cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "" })
		cache.AwaitReady()
		assert.Equal(s, "-1 +1 -0 +0", s.kubelet.takeHistory())
	}
}

func namesTheCureForAnUnableAgent(s *scene, cache *kube.Cache) {
	s.kubelet.with(func() {
		for _, node := range s.kubelet.nodes {
			node.status.Capabilities = []agentapi.Capability{agentapi.LiveTuning}
		}
	})
	s.options.AgentImage = "operator:2"
	s.restartOperator()
	cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionFalse, arcusv1.ReasonAgentTooOld, "set spec.image.upgradePolicy to Automatic")
	cache.AwaitReady()
	assert.Empty(s, s.kubelet.takeHistory())

	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.UpgradePolicy = arcusv1.UpgradeAutomatically })
	cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	assert.Equal(s, "operator:2", cache.AwaitReady().Status.AgentImage)
	assert.Equal(s, "-1 +1 -0 +0", s.kubelet.takeHistory(), "an extra node would get no keys")
}

func reportsHandovers(s *scene, cache *kube.Cache) {
	// These are stored formats.
	s.write("handover", `{"id": "A", "direction": "Leave", "host": "test-arcus-mc-7.x", "step": "Copying", "percent": 40, "moved": {"keys": 12}}`)
	status := cache.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonMigrating,
		"pod test-arcus-mc-7 leaves: Copying, 40% copied, 12 keys").Status
	assert.Equal(s, &arcusv1.MigrationStatus{Pod: "test-arcus-mc-7", Direction: "Leave", Step: "Copying", Percent: 40, KeysMoved: 12}, status.Migration)

	s.write("outcome-A", `{"id": "A", "direction": "Leave", "host": "test-arcus-mc-7.x", "failure": "no luck", "invalidated": {"keys": -1}}`)
	s.znodes.Remove(s, claim+"/handover")
	s.AwaitEvent("HandoverFailed", "The leave of pod test-arcus-mc-7 goes without its keys: no luck")
	assert.Equal(s, "Failed", cache.AwaitReady().Status.Migration.Step)

	// A pass may take an outcome and then lose its write of the status.
	s.write("outcome-B", `{"id": "B", "direction": "Join", "host": "test-arcus-mc-1.x", "taken": true}`)
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "Done", cache.Get(c).Status.Migration.Step) })
	assert.Equal(s, []string{"migration", "outcome-B"}, s.znodes.List(s, claim))
}

func isWithdrawnBeforeStopping(s *scene, cache *kube.Cache) {
	data, _, err := s.znodes.Get(claim + "/migration")
	require.NoError(s, err)
	assert.JSONEq(s, `{"bytesPerSecond": 2048, "timeLimitSeconds": 5}`, string(data))
	s.kubelet.with(func() { s.kubelet.frozen = []string{"test-arcus-mc-0"} })
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Replicas = new(int32(0)) })
	rig.Await(s, func(c *assert.CollectT) { assert.NotNil(c, cache.Pods(c)[0].DeletionTimestamp) })
	assert.Empty(s, s.znodes.List(s, claim))
	s.kubelet.with(func() { s.kubelet.frozen = nil })
}
