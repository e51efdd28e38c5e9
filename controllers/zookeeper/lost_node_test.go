package zookeeper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func podWith(conditions ...corev1.PodCondition) *fleet.Pod {
	return &fleet.Pod{Object: &corev1.Pod{Status: corev1.PodStatus{Conditions: conditions}}}
}

func TestOnlyASilentNodeIsBlamedForAnUnreadyPod(t *testing.T) {
	unready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}
	containers := corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue}
	assert.True(t, isOnSilentNode(podWith(unready, containers)))
	assert.False(t, isOnSilentNode(&fleet.Pod{}))
	assert.False(t, isOnSilentNode(podWith(unready, corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionFalse})))

	answering := podWith(unready, containers)
	answering.Agent = &agentapi.Status{}
	assert.False(t, isOnSilentNode(answering))
	unready.Reason = "ReadinessGatesNotReady"
	assert.False(t, isOnSilentNode(podWith(unready, containers)))
}

func TestAVolumeIsGivenUpOnlyWhileAQuorumHasItsData(t *testing.T) {
	for _, test := range []struct {
		others [2]zkadmin.Role
		advice string
	}{
		{[2]zkadmin.Role{zkadmin.Leader, zkadmin.Follower}, "delete claim data-0 and the pod"},
		{[2]zkadmin.Role{zkadmin.Leader, ""}, "keep claim data-0"},
		{[2]zkadmin.Role{zkadmin.Follower, zkadmin.Follower}, "keep claim data-0"},
	} {
		// The scheduler's words in Kubernetes 1.30 and 1.34.
		for _, words := range []string{"2 node(s) had volume node affinity conflict", "2 node(s) didn't match PersistentVolume's node affinity"} {
			barred := podWith(corev1.PodCondition{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: words})
			p := &pass{
				fleet:   &fleet.Fleet{Pods: []*fleet.Pod{barred}},
				volumes: map[int32]*volume{0: {PersistentVolumeClaim: &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-0"}}}},
			}
			for _, role := range test.others {
				member := agentapi.Member{Role: role, Config: zkadmin.Config{IDs: []int{1, 2, 3}}}
				p.fleet.Pods = append(p.fleet.Pods, &fleet.Pod{Ordinal: p.fleet.Pods[len(p.fleet.Pods)-1].Ordinal + 1, Agent: &agentapi.Status{Member: member}})
			}
			assert.Contains(t, p.fault(barred).Message, test.advice, test.others)
		}
	}
}

func TestASmallEnsembleGrowsBeforeItIsToldToDeleteAClaim(t *testing.T) {
	assert.Regexp(t, "^scale to 3 members and then delete", (&pass{wanted: 2}).wayToNewVolumes())
	assert.Regexp(t, "^delete", (&pass{wanted: 3}).wayToNewVolumes())
}
