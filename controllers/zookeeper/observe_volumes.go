package zookeeper

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/fleet"
)

// volume is a member's claim. It stays when the ensemble shrinks, and is used again when it grows.
type volume struct {
	*corev1.PersistentVolumeClaim
	// warning is why the claim gets no volume, and mountFailure why its pod does not get the volume.
	warning, mountFailure string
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
		ordinal, ok := p.build.Ordinal(podName)
		if !ok || claim.Name != p.build.ClaimName(ordinal) {
			continue
		}
		var eventsErr error
		seen := &volume{PersistentVolumeClaim: claim}
		if pod := p.fleet.Pod(ordinal); claim.Status.Phase == corev1.ClaimPending {
			seen.warning, eventsErr = fleet.LatestWarning(ctx, p.Fresh, claim)
		} else if pod != nil {
			seen.mountFailure, eventsErr = pod.MountFailure(ctx, p.Fresh, p.now)
		}
		p.volumes[ordinal], err = seen, errors.Join(err, eventsErr)
	}
	return err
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

// granted is what the claim has of what it asks for. A provisioner may give more.
func (v *volume) granted() *resource.Quantity {
	if request := v.Spec.Resources.Requests.Storage(); request.Cmp(*v.Status.Capacity.Storage()) < 0 {
		return request
	}
	return v.Status.Capacity.Storage()
}

// grantedToAll returns nil while a member has no volume.
func (p *pass) grantedToAll() (least *resource.Quantity) {
	for _, pod := range p.fleet.Pods {
		volume := p.volumes[pod.Ordinal]
		if volume == nil || volume.granted().IsZero() {
			return nil
		}
		if least == nil || volume.granted().Cmp(*least) < 0 {
			least = volume.granted()
		}
	}
	return least
}
