package memcached

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-zookeeper/zk"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// settle takes over a service code that its holder has left behind, or says why not. It never returns nil: the pass has to look again.
func (w *writer) settle(ctx context.Context, claim registry.Claim, conflict *registry.ConflictError) error {
	held, err := claim.Holder(ctx)
	if err != nil || held.Owner == "" || held.Owner == claim.Owner {
		return cmp.Or(err, plan.Conflict(w.spec, conflict))
	}
	holder, resource := plan.Holder{Holder: held}, &arcusv1.ArcusMemcached{}
	switch err := w.guard.Fresh.Get(ctx, holder.Key(), resource); {
	case err == nil:
		holder.Resource = resource
	case apierrors.IsNotFound(err):
		holder.Gone = true
	case !apierrors.IsForbidden(err):
		return err
	}
	if !holder.Serving {
		if holder.Serving, err = w.hasListedPod(ctx, holder); err != nil {
			return err
		}
	}
	if err := plan.MayTakeOver(w.spec, holder); err != nil {
		return err
	}
	if err := claim.TakeOver(ctx, held); err == nil {
		w.event(corev1.EventTypeNormal, "TookOver", "Took service code %s over from %s, which has no node here", claim.Code, held.Owner)
	} else if !errors.Is(err, zk.ErrBadVersion) {
		return err
	}
	return status.ErrRetry
}

// hasListedPod reports whether a pod on this ensemble is behind one of a holder's persistent entries, as when its cache was deleted
// without its pods.
func (w *writer) hasListedPod(ctx context.Context, holder plan.Holder) (bool, error) {
	for _, entry := range holder.Listed {
		pod := &corev1.Pod{}
		switch err := w.guard.Fresh.Get(ctx, holder.PodKey(entry), pod); {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		case err != nil:
			return false, err
		case pod.Annotations[resources.EnsembleAnnotation] == w.spec.EnsembleValue():
			return true, nil
		}
	}
	return false, nil
}
