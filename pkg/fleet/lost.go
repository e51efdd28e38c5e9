package fleet

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// LostAfter is how long a kubelet gets to show that it is there, before its pod counts as lost.
const LostAfter = 30 * time.Second

// Lost reports whether a pod is stuck terminating because its Kubernetes node is gone. A silent agent does not show that: it
// may be short of CPU, or have exited a moment ago. The agent must have been asked.
func (p *Pod) Lost(now time.Time) bool {
	if !p.Terminating() || p.GraceSeconds() == 0 {
		return false
	}
	killedAt := p.Object.DeletionTimestamp.Time
	deletedAt := killedAt.Add(-time.Duration(p.GraceSeconds()) * time.Second)
	switch {
	case now.Sub(killedAt) > LostAfter:
		return true
	case now.Sub(deletedAt) <= LostAfter, p.Agent != nil && p.Agent.Phase == agentapi.Leaving:
		return false
	}
	return p.OnSilentNode() || p.evictionWentUnheard(now)
}

// OnSilentNode needs no right to read Nodes. When a kubelet stops reporting, Kubernetes makes its pods unready and leaves
// their containers as they were, which a kubelet does only for a readiness gate.
func (p *Pod) OnSilentNode() bool {
	ready := p.condition(corev1.PodReady)
	return ready.Status == corev1.ConditionFalse && ready.Reason != "ReadinessGatesNotReady" &&
		p.condition(corev1.ContainersReady).Status == corev1.ConditionTrue
}

// evictionWentUnheard covers a pod that was unready before its node fell silent: Kubernetes has evicted it for a taint of
// that node, and the kubelet has reported no change since.
func (p *Pod) evictionWentUnheard(now time.Time) bool {
	eviction, containers := p.condition(corev1.DisruptionTarget), p.condition(corev1.ContainersReady)
	return eviction.Status == corev1.ConditionTrue && eviction.Reason == "DeletionByTaintManager" &&
		now.Sub(eviction.LastTransitionTime.Time) > LostAfter &&
		containers.Status != corev1.ConditionTrue && containers.LastTransitionTime.Before(&eviction.LastTransitionTime)
}
