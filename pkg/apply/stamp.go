package apply

import (
	"fmt"
	"maps"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// Defaults and webhooks change a pod template on its way in, so it cannot be compared with what was sent.
// The stamp records what was sent and the generation that it became. Any later edit moves the generation.
const stampAnnotation = "jam2in.com/applied"

// stampNew stamps an object as built, if it is of a kind that changes on its way in.
func stampNew(object client.Object) {
	switch object := object.(type) {
	case *appsv1.StatefulSet:
		stamp(object, resources.Hash(object.Spec), 1)
	case *appsv1.Deployment:
		stamp(object, resources.Hash([]any{withoutStamp(object), object.Spec}), 1)
	case *batchv1.CronJob:
		stamp(object, resources.Hash(object.Spec), 1)
	case *monitoringv1.ServiceMonitor:
		stamp(object, resources.Hash([]any{object.Labels, object.Spec}), 1)
	case *monitoringv1.PodMonitor:
		stamp(object, resources.Hash([]any{object.Labels, object.Spec}), 1)
	case *monitoringv1.PrometheusRule:
		stamp(object, resources.Hash([]any{object.Labels, object.Spec}), 1)
	case *batchv1.Job:
		stamp(object, resources.Hash(object.Spec), 1)
	}
}

func withoutStamp(object client.Object) map[string]string {
	annotations := maps.Clone(object.GetAnnotations())
	delete(annotations, stampAnnotation)
	return annotations
}

func stampedHash(object client.Object) string {
	hash, _, _ := strings.Cut(object.GetAnnotations()[stampAnnotation], "/")
	return hash
}

func changedSinceStamp(object client.Object) bool {
	return !strings.HasSuffix(object.GetAnnotations()[stampAnnotation], fmt.Sprint("/", object.GetGeneration()))
}

func stamp(object client.Object, hash string, generation int64) (changed bool) {
	annotations, value := map[string]string{}, fmt.Sprintf("%s/%d", hash, generation)
	maps.Copy(annotations, object.GetAnnotations())
	changed, annotations[stampAnnotation] = annotations[stampAnnotation] != value, value
	object.SetAnnotations(annotations)
	return changed
}

// stampIfStale reports whether the spec of live has to be overwritten, and stamps it for that.
func stampIfStale(live, wanted client.Object) bool {
	hash := stampedHash(wanted)
	return stamp(live, hash, live.GetGeneration()) && stamp(live, hash, live.GetGeneration()+1)
}

// restamp corrects the stamp after an update that turned out not to change the spec.
func restamp(object client.Object) (changed bool) {
	hash := stampedHash(object)
	return hash != "" && stamp(object, hash, object.GetGeneration())
}
