package zookeeper

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// guardDeletion holds a deleted ensemble while caches use it, and settles the fate of its volumes first.
func (p *pass) guardDeletion(ctx context.Context) error {
	deleted, guarded := p.ensemble.DeletionTimestamp != nil, controllerutil.ContainsFinalizer(p.ensemble, arcusv1.InUseFinalizer)
	if deleted && !guarded {
		return status.ErrFinalized
	}
	orphaned := controllerutil.ContainsFinalizer(p.ensemble, metav1.FinalizerOrphanDependents) ||
		deleted && p.fleet.Set != nil && !metav1.IsControlledBy(p.fleet.Set, p.ensemble)
	if !orphaned && (deleted || !p.ensemble.Spec.Paused) {
		if err := p.applyVolumeFate(ctx); err != nil {
			return err
		}
	}
	if !deleted {
		return p.setFinalizer(ctx, controllerutil.AddFinalizer)
	}

	// Foreground deletion and a namespace's take the pods regardless. Waiting then protects nothing, and the
	// caches may in turn be waiting for this resource to go.
	intact := p.fleet.Set != nil && p.fleet.Set.DeletionTimestamp == nil &&
		!controllerutil.ContainsFinalizer(p.ensemble, metav1.FinalizerDeleteDependents)
	if intact && !orphaned {
		if err := p.findUsers(ctx); err != nil || len(p.users) > 0 {
			return err
		}
	}
	if err := p.setFinalizer(ctx, controllerutil.RemoveFinalizer); err != nil {
		return err
	}
	return status.ErrFinalized
}

func (p *pass) findUsers(ctx context.Context) error {
	caches, err := fleet.UsersOf(ctx, p.Fresh, p.ensemble)
	for _, cache := range caches {
		if cache.NeedsItsEnsemble() {
			p.users = append(p.users, cache.Name)
		}
	}
	return err
}

func (p *pass) setFinalizer(ctx context.Context, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(p.ensemble.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if !change(p.ensemble, arcusv1.InUseFinalizer) {
		return nil
	}
	return client.IgnoreNotFound(p.Client.Patch(ctx, p.ensemble, patch))
}
