package apply

import (
	"fmt"
	"maps"
	"slices"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// overwrite copies into live the fields that the operator decides. Both are of one type.
//
//nolint:forcetypeassert // See above.
func overwrite(live, wanted client.Object) {
	switch live := live.(type) {
	case *appsv1.StatefulSet:
		if stampIfStale(live, wanted) {
			spec := wanted.(*appsv1.StatefulSet).Spec
			spec.VolumeClaimTemplates, spec.RevisionHistoryLimit = live.Spec.VolumeClaimTemplates, live.Spec.RevisionHistoryLimit
			live.Spec = spec
		}
	case *appsv1.Deployment:
		if stampIfStale(live, wanted) {
			live.Spec = wanted.(*appsv1.Deployment).Spec
			maps.Copy(live.Annotations, withoutStamp(wanted))
		}
	case *batchv1.CronJob:
		if stampIfStale(live, wanted) {
			live.Spec = wanted.(*batchv1.CronJob).Spec
		}
	case *batchv1.Job: // It is only ever replaced.
	case *arcusv1.ArcusZookeeper: // The rest is its user's to change.
		spec := wanted.(*arcusv1.ArcusZookeeper).Spec
		live.Spec.Image.PullSecrets, live.Spec.NetworkPolicy, live.Spec.Monitoring = spec.Image.PullSecrets, spec.NetworkPolicy, spec.Monitoring
	case *monitoringv1.ServiceMonitor:
		if stampIfStale(live, wanted) {
			live.Labels, live.Spec = wanted.GetLabels(), wanted.(*monitoringv1.ServiceMonitor).Spec
		}
	case *monitoringv1.PodMonitor:
		if stampIfStale(live, wanted) {
			live.Labels, live.Spec = wanted.GetLabels(), wanted.(*monitoringv1.PodMonitor).Spec
		}
	case *monitoringv1.PrometheusRule:
		if stampIfStale(live, wanted) {
			live.Labels, live.Spec = wanted.GetLabels(), wanted.(*monitoringv1.PrometheusRule).Spec
		}
	case *corev1.Service:
		overwriteService(live, wanted.(*corev1.Service))
	case *corev1.Secret:
		live.Data = wanted.(*corev1.Secret).Data
	case *policyv1.PodDisruptionBudget:
		live.Spec = wanted.(*policyv1.PodDisruptionBudget).Spec
	case *networkingv1.NetworkPolicy:
		live.Spec = wanted.(*networkingv1.NetworkPolicy).Spec
	default:
		panic(fmt.Sprintf("apply does not know %T", live))
	}
}

// canBecome reports whether an update is enough, or the object has to be made anew.
//
//nolint:forcetypeassert // Both are of one type.
func canBecome(live, wanted client.Object) bool {
	switch live := live.(type) {
	case *appsv1.StatefulSet:
		spec := wanted.(*appsv1.StatefulSet).Spec
		return equality.Semantic.DeepEqual(live.Spec.Selector, spec.Selector) &&
			live.Spec.ServiceName == spec.ServiceName && live.Spec.PodManagementPolicy == spec.PodManagementPolicy &&
			slices.EqualFunc(live.Spec.VolumeClaimTemplates, spec.VolumeClaimTemplates, func(a, b corev1.PersistentVolumeClaim) bool {
				return a.Name == b.Name && equality.Semantic.DeepEqual(a.Spec.Resources, b.Spec.Resources)
			})
	case *appsv1.Deployment:
		return equality.Semantic.DeepEqual(live.Spec.Selector, wanted.(*appsv1.Deployment).Spec.Selector)
	case *batchv1.Job:
		return stampedHash(live) == stampedHash(wanted)
	case *corev1.Service:
		return serviceCanBecome(live, wanted.(*corev1.Service))
	case *corev1.Secret:
		return live.Type == wanted.(*corev1.Secret).Type && (live.Immutable == nil || !*live.Immutable)
	}
	return true
}
