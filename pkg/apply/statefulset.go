package apply

import (
	"context"
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// Defaults and webhooks change a pod template on its way in, so it cannot be compared with what was sent.
// The stamp records what was sent and the generation that it became. Any later edit moves the generation.
const stampAnnotation = "jam2in.com/applied"

func specHash(set *appsv1.StatefulSet) string {
	return resources.Hash(set.Spec)
}

func stampValue(hash string, generation int64) string {
	return fmt.Sprintf("%s/%d", hash, generation)
}

func stamp(set *appsv1.StatefulSet, hash string, generation int64) {
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, stampAnnotation, stampValue(hash, generation))
}

func overwriteStatefulSet(live, wanted *appsv1.StatefulSet) {
	hash := specHash(wanted)
	if live.Annotations[stampAnnotation] == stampValue(hash, live.Generation) {
		return
	}
	spec := wanted.Spec
	spec.VolumeClaimTemplates, spec.RevisionHistoryLimit = live.Spec.VolumeClaimTemplates, live.Spec.RevisionHistoryLimit
	live.Spec = spec
	stamp(live, hash, live.Generation+1)
}

// restamp corrects the stamp after an update that turned out not to change the spec.
func restamp(set *appsv1.StatefulSet) (changed bool) {
	before := set.Annotations[stampAnnotation]
	hash, _, _ := strings.Cut(before, "/")
	stamp(set, hash, set.Generation)
	return set.Annotations[stampAnnotation] != before
}

// removeForReplacement deletes an object whose immutable fields are wrong; the next pass creates it. The
// pods of a StatefulSet keep running, relabelled so that its successor takes them over.
func (a Applier) removeForReplacement(ctx context.Context, live, wanted client.Object) error {
	propagation := metav1.DeletePropagationBackground
	if set, ok := live.(*appsv1.StatefulSet); ok {
		if err := a.relabelPods(ctx, set, wanted.GetLabels()); err != nil {
			return err
		}
		propagation = metav1.DeletePropagationOrphan
	}
	if err := a.delete(ctx, live, propagation); err != nil {
		return err
	}
	return status.ErrRetry
}

func (a Applier) relabelPods(ctx context.Context, set *appsv1.StatefulSet, labels map[string]string) error {
	selector, err := metav1.LabelSelectorAsSelector(set.Spec.Selector)
	if err != nil {
		return err
	}
	var pods corev1.PodList
	if err := a.Fresh.List(ctx, &pods, client.InNamespace(set.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return err
	}
	for i := range pods.Items {
		if pod := &pods.Items[i]; metav1.IsControlledBy(pod, set) {
			patch := client.MergeFrom(pod.DeepCopy())
			maps.Copy(pod.Labels, labels)
			if err := a.Client.Patch(ctx, pod, patch); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}
