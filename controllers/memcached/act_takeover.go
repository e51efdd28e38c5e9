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
