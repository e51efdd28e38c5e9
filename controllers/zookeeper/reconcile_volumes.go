package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// volume is a member's claim. It stays when the ensemble shrinks, and is used again when it grows.
type volume struct {
	*corev1.PersistentVolumeClaim
	// fault is why the claim gets no volume.
	fault *status.Cause
}

func (p *pass) observeVolumes(ctx context.Context) error {
	var claims corev1.PersistentVolumeClaimList
	if p.ensemble.Spec.Storage.Ephemeral {
		return nil
	}
	err := p.Client.List(ctx, &claims, client.InNamespace(p.ensemble.Namespace), client.MatchingLabels(p.build.Labels()))
	p.volumes = map[int32]*volume{}
	for i := range claims.Items {
		claim := &claims.Items[i]
		_, podName, _ := strings.Cut(claim.Name, "-")
		if ordinal, ok := p.build.Ordinal(podName); ok && claim.Name == p.build.ClaimName(ordinal) {
			fault, diagnosisErr := p.diagnoseClaim(ctx, claim)
			p.volumes[ordinal], err = &volume{claim, fault}, errors.Join(err, diagnosisErr)
		}
	}
	return err
}

func (p *pass) diagnoseClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) (*status.Cause, error) {
	if claim.Status.Phase != corev1.ClaimPending {
		return nil, nil
	}
	if claim.Spec.StorageClassName == nil {
		return status.Because(arcusv1.ReasonVolumeFailed,
			"claim %s gets no volume because there is no default StorageClass: make one the default, "+
				"or use an ArcusZookeeper with spec.storage.storageClassName or spec.storage.ephemeral", claim.Name), nil
	}
	latest, err := fleet.LatestEvent(ctx, p.Fresh, claim)
	if latest.Type != corev1.EventTypeWarning {
		return nil, err
	}
	return status.Because(arcusv1.ReasonVolumeFailed, "claim %s gets no volume: check StorageClass %q (%s)",
		claim.Name, *claim.Spec.StorageClassName, latest.Message), nil
}

// keptVolumes returns how many pods it takes to reach every volume that is older than the StatefulSet.
func (p *pass) keptVolumes() (pods int) {
	for ordinal, volume := range p.volumes {
		isOlder := p.fleet.Set == nil || volume.CreationTimestamp.Before(&p.fleet.Set.CreationTimestamp)
		if isOlder && volume.Status.Phase == corev1.ClaimBound && volume.DeletionTimestamp == nil {
			pods = max(pods, int(ordinal)+1)
		}
	}
	return pods
}

// applyVolumeFate makes the resource, not the StatefulSet, own the claims that are to go with it: the
// StatefulSet may be deleted and made again.
func (p *pass) applyVolumeFate(ctx context.Context) error {
	return p.patchVolumes(ctx, func(claim *corev1.PersistentVolumeClaim) error {
		if p.ensemble.Spec.Storage.OnDelete == arcusv1.DeleteVolumes {
			return controllerutil.SetOwnerReference(p.ensemble, claim, p.Client.Scheme())
		}
		claim.OwnerReferences = slices.DeleteFunc(claim.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == p.ensemble.UID })
		return nil
	})
}

// applyVolumes grows the claims themselves, which a StatefulSet's template does not.
func (p *pass) applyVolumes(ctx context.Context) error {
	storage := p.ensemble.Spec.Storage
	err := p.patchVolumes(ctx, func(claim *corev1.PersistentVolumeClaim) error {
		if class := claim.Spec.StorageClassName; storage.StorageClassName != nil && class != nil && *class != *storage.StorageClassName {
			return status.Because(arcusv1.ReasonVolumeFailed,
				"kept claim %s has StorageClass %q, not that of the spec: %s", claim.Name, *class, p.wayToNewVolumes())
		}
		if claim.Status.Phase == corev1.ClaimBound && claim.Spec.Resources.Requests.Storage().Cmp(*storage.Size) < 0 {
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = *storage.Size
		}
		return nil
	})
	if apierrors.IsForbidden(err) {
		return status.Because(arcusv1.ReasonVolumeFailed, "cannot grow a volume (%v): allow expansion, or %s", err, p.wayToNewVolumes())
	}
	return err
}

// wayToNewVolumes spares a small ensemble, whose quorum needs the data of every member.
func (p *pass) wayToNewVolumes() string {
	const replace = "delete each such claim and its pod, one member at a time and only while all others serve"
	if p.wanted < minRedundantSize {
		return fmt.Sprintf("scale to %d members and then %s", minRedundantSize, replace)
	}
	return replace
}

// growing returns a claim in use that is still smaller than the spec asks, or "".
func (p *pass) growing() string {
	for _, pod := range p.fleet.Pods {
		if volume := p.volumes[pod.Ordinal]; volume != nil && volume.Status.Capacity.Storage().Cmp(*p.ensemble.Spec.Storage.Size) < 0 {
			return volume.Name
		}
	}
	return ""
}

func (p *pass) patchVolumes(ctx context.Context, change func(*corev1.PersistentVolumeClaim) error) error {
	for _, ordinal := range slices.Sorted(maps.Keys(p.volumes)) {
		before := p.volumes[ordinal].PersistentVolumeClaim
		claim := before.DeepCopy()
		if err := change(claim); err != nil {
			return err
		}
		if claim.DeletionTimestamp != nil || equality.Semantic.DeepEqual(before, claim) {
			continue
		}
		err := p.Client.Patch(ctx, claim, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		p.volumes[ordinal].PersistentVolumeClaim = claim
	}
	return nil
}
