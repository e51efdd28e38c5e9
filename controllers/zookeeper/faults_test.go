package zookeeper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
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
