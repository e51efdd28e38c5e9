package zookeeper

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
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
		if err := p.findUsers(ctx); err != nil || p.held != nil {
			return err
		}
	}
	if err := p.setFinalizer(ctx, controllerutil.RemoveFinalizer); err != nil {
		return err
	}
	return status.ErrFinalized
}

// findUsers reads other namespaces from the cache, since the operator may have no right to list them all.
func (p *pass) findUsers(ctx context.Context) error {
	near, nearErr := fleet.ListCaches(ctx, p.Fresh, p.ensemble.Namespace)
	far, farErr := fleet.ListCaches(ctx, p.Client, "")
	if err := errors.Join(nearErr, farErr); err != nil {
		return err
	}
	far = slices.DeleteFunc(far, func(cache *arcusv1.ArcusMemcached) bool { return cache.Namespace == p.ensemble.Namespace })
	var users []string
	var unknown error
	for _, cache := range slices.DeleteFunc(append(near, far...), func(cache *arcusv1.ArcusMemcached) bool { return !cache.NeedsItsEnsemble() }) {
		uses := fleet.Uses(cache, p.ensemble)
		if !uses && cache.ZookeeperName() == "" && p.stage() == stageFormed && p.hasReadyPod() && unknown == nil {
			uses, unknown = p.knows(ctx, cache)
		}
		if uses {
			users = append(users, strings.TrimPrefix(client.ObjectKeyFromObject(cache).String(), p.ensemble.Namespace+"/"))
		}
	}
	switch {
	case len(users) > 0:
		p.held = status.Because(arcusv1.ReasonDeleting,
			"the deletion waits until no cache uses this ensemble, which still serves ArcusMemcached %s", strings.Join(users, ", "))
	case errors.Is(unknown, zookeeper.ErrConnecting):
		return status.ErrRetry
	case unknown != nil:
		p.held = status.Because(arcusv1.ReasonDeleting, "the deletion waits until it is known which caches use this ensemble (%v): "+
			"only if none does, delete it with --cascade=foreground", unknown)
	}
	return nil
}

// knows finds a cache that reaches the ensemble by an IP address, or by a name that somebody else has given it.
func (p *pass) knows(ctx context.Context, cache *arcusv1.ArcusMemcached) (bool, error) {
	for _, address := range fleet.AddressesOf(cache) {
		session, err := p.clientSession(address.Chroot)
		if err != nil {
			return false, err
		}
		service := registry.Service{Session: session, Code: cache.ServiceCode(), Replicated: cache.Spec.Replication != nil}
		ring, ringErr := service.Ring(ctx)
		holder, holderErr := service.Holder(ctx)
		switch err := cmp.Or(ringErr, holderErr); {
		case fleet.ShowsUse(cache, ring, holder.Owner, p.Platform.ClusterDomain):
			return true, nil
		case err != nil && !errors.Is(err, zk.ErrNoAuth): // Nodes present no credentials either.
			return false, err
		}
	}
	return false, nil
}

func (p *pass) setFinalizer(ctx context.Context, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(p.ensemble.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if !change(p.ensemble, arcusv1.InUseFinalizer) {
		return nil
	}
	return client.IgnoreNotFound(p.Client.Patch(ctx, p.ensemble, patch))
}
