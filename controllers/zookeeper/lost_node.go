package zookeeper

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func isOnSilentNode(pod *fleet.Pod) bool { return pod.Agent == nil && pod.OnSilentNode() }

// isBarredByVolume reports whether the scheduler has refused nodes for being out of reach of the pod's volume.
func isBarredByVolume(pod *fleet.Pod) bool {
	scheduled := conditionOf(pod, corev1.PodScheduled)
	return scheduled.Reason == corev1.PodReasonUnschedulable && slices.ContainsFunc(
		[]string{"PersistentVolume's node affinity", "volume node affinity conflict", "no available volume zone"},
		func(words string) bool { return strings.Contains(scheduled.Message, words) })
}

// volumeOutOfReach advises giving a volume up only while a quorum of the others serves, and so has all that is on it.
func (p *pass) volumeOutOfReach(pod *fleet.Pod, volume *volume) *status.Cause {
	otherwise := "keep claim " + volume.Name + ", which may hold the last copy of the data"
	if slices.ContainsFunc(p.fleet.Pods, p.leadsQuorum) {
		otherwise = "if it is gone for good, delete claim " + volume.Name + " and the pod, which then copies the data from the others"
	}
	return status.Because(arcusv1.ReasonVolumeFailed,
		"pod %s can only run where its volume is: bring that Kubernetes node back, uncordon it or make room on it; %s (%s)",
		pod.Name, otherwise, conditionOf(pod, corev1.PodScheduled).Message)
}

// leadsQuorum counts the followers, since a leader takes some seconds to notice that they are gone.
func (p *pass) leadsQuorum(pod *fleet.Pod) bool {
	return synced(pod) && pod.Agent.Member.Role == zkadmin.Leader && pod.Agent.Member.Config.HasQuorum(func(id int) bool {
		return slices.ContainsFunc(p.fleet.Pods, func(other *fleet.Pod) bool { return idOf(other) == id && synced(other) })
	})
}

func conditionOf(pod *fleet.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if pod.Exists() {
		if i := slices.IndexFunc(pod.Object.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
			return pod.Object.Status.Conditions[i]
		}
	}
	return corev1.PodCondition{}
}
