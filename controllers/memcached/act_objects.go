package memcached

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/ownensemble"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

func (w *writer) surround(ctx context.Context, around plan.Surroundings) error {
	if err := w.applyObjects(ctx, around.Objects); err != nil || around.OwnZookeeper == nil {
		return err
	}
	return w.applyOwnZookeeper(ctx, around.OwnZookeeper, around.OwnSource)
}

func (w *writer) applyObjects(ctx context.Context, objects []plan.Object) error {
	for _, object := range objects {
		if err := w.applier().ApplyIf(ctx, object.Wanted, object.Object); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) applyOwnZookeeper(ctx context.Context, own *arcusv1.ArcusZookeeper, source ownensemble.Source) error {
	err := w.applier().Apply(ctx, own)
	if err == nil {
		if adjusted := ownensemble.Adjusted(own, source); !equality.Semantic.DeepEqual(own, adjusted) {
			err = w.client().Update(ctx, adjusted)
		}
	}
	switch cause, expected := errors.AsType[*status.Cause](err); {
	case expected && cause.Reason == arcusv1.ReasonNotOwned:
		return status.Because(cause.Reason, "%v; to share it, create this resource again with spec.zookeeperRef", cause)
	case apierrors.IsInvalid(err):
		return status.Because(arcusv1.ReasonInvalidSpec, "correct spec.zookeeper: %v", err)
	}
	return err
}
