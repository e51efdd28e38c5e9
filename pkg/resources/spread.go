package resources

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// spread completes the user's spread constraints or, without any, prefers other hosts and other zones. The zones are an
// anti-affinity, because the scheduler ignores all constraints on a node that lacks the label of one.
func (w Workload) spread(settings *arcusv1.PodSettings) {
	if len(settings.TopologySpreadConstraints) == 0 {
		settings.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
			{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway},
		}
		settings.Affinity = withAntiAffinity(settings.Affinity)
		preferred := &settings.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		// The lightest weight, so that the user's own terms come first. Alone it counts in full: scores are normalized.
		*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{
			Weight: 1, PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: w.selector(), TopologyKey: corev1.LabelTopologyZone},
		})
	}
	for i := range settings.TopologySpreadConstraints {
		constraint := &settings.TopologySpreadConstraints[i]
		constraint.LabelSelector = cmp.Or(constraint.LabelSelector, w.selector())
	}
}

func withAntiAffinity(affinity *corev1.Affinity) *corev1.Affinity {
	affinity = cmp.Or(affinity, &corev1.Affinity{})
	affinity.PodAntiAffinity = cmp.Or(affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	return affinity
}
