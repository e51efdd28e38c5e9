package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func TestAnUpdateToPodsThatCannotMigrateEnds(t *testing.T) {
	for reason, flaw := range map[string]func(*agentapi.Status){
		arcusv1.ReasonServerTooOld: func(agent *agentapi.Status) { agent.TooOldToMigrate = true },
		arcusv1.ReasonNoCAS:        func(agent *agentapi.Status) { agent.NoCAS = true },
		arcusv1.ReasonAgentTooOld:  func(agent *agentapi.Status) { agent.Capabilities = []agentapi.Capability{} },
	} {
		w := settled(migrating).apply(moreThreads)
		expect := func(step string) {
			assert.Equal(t, step, nextSteps(t, w), reason)
			assert.Equal(t, reason, reasonOf(migrationFeature(w.observe()).Obstacle))
		}
		assert.Equal(t, "size 3", nextSteps(t, w))
		flaw(w.addExtraNode().Agent)
		expect("restart 1")
		flaw(w.addPod(1).Agent)
		expect("size 2")
		w.removePod(2)
		*w.fleet.Set.Spec.Replicas = 2
		expect("restart 0")
	}
}

func TestAnExtraNodeOfAnEarlierSpecIsNoWitness(t *testing.T) {
	w := settled(migrating).apply(moreThreads)
	w.addExtraNode().Agent.NoCAS = true
	assert.Nil(t, Next(w.observe()).Changes.Instructions.Migration, "no agent is to hand keys to it")
	assert.Equal(t, "size 2", nextSteps(t, w.apply(moreThreads)))
}

func TestAnUpdateWaitsOnlySoLongForRoom(t *testing.T) {
	waiting := func(since time.Duration) *world {
		w := settled(migrating).apply(moreThreads)
		w.addExtraNode().Object.Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}}
		w.leaveRing(2)
		w.cache.Status.Conditions = []metav1.Condition{
			{Type: arcusv1.ConditionDegraded, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(now.Add(-since))},
		}
		return w
	}
	assert.Empty(t, nextSteps(t, waiting(9*time.Minute)))

	w := waiting(11 * time.Minute)
	assert.Equal(t, "size 2", nextSteps(t, w))
	w.cache.Annotations[arcusv1.NoRoomAnnotation] = Next(w.observe()).Changes.Notes.NoRoom
	w.removePod(2)
	*w.fleet.Set.Spec.Replicas = 2
	assert.Equal(t, "restart 1", nextSteps(t, w))
	w.addPod(0)
	w.addPod(1)
	assert.Equal(t, &Notes{Ensembles: []string{home}}, Next(w.observe()).Changes.Notes)
}
