package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const pollInterval = 500 * time.Millisecond

type cleanupReport struct {
	Items []outcome `json:"items"`
}

func (r cleanupReport) printText(out io.Writer) {
	if len(r.Items) == 0 {
		printRow(out, "Nothing waits to be deleted.")
	}
	for _, item := range r.Items {
		item.printText(out)
	}
}

// cleaner does what the operator's finalizers would.
type cleaner struct {
	*plugin
	keepZnodes bool
	report     cleanupReport
}

func (p *plugin) cleanupCommand() *cobra.Command {
	c := &cleaner{plugin: p, report: cleanupReport{Items: []outcome{}}}
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "cleanup [NAME]",
		Short: "Finish deletions that hang because the operator is gone",
		Long: "Finish deletions that hang because the operator is gone: stop the pods, remove the znodes and let the resource go.\n" +
			"Only resources that have been deleted are touched. Without a name, those are all of the namespace.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(command.Context(), timeout)
			defer cancel()
			if err := c.cleanUp(ctx, args); err != nil {
				return err
			}
			return p.print(c.report)
		},
	}
	command.Flags().BoolVar(&c.keepZnodes, "keep-znodes", false, "Leave ZooKeeper alone, as when it is gone for good.")
	command.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "How long to wait for the pods to stop.")
	return command
}

func (c *cleaner) cleanUp(ctx context.Context, args []string) error {
	objects, err := c.findAll(ctx, args)
	if isGone(err) {
		return c.cleanUpAfter(ctx, args, objects, err)
	}
	for _, object := range objects {
		switch {
		case err != nil:
		case object.GetDeletionTimestamp() != nil:
			err = c.finish(ctx, object)
		case len(args) > 0:
			err = fmt.Errorf("%s has not been deleted: only if you want it gone, run \"kubectl delete --wait=false\" on it first", args[0])
		}
	}
	if err != nil || len(args) > 0 {
		return err
	}
	return c.releaseStrayCredentials(ctx)
}

// cleanUpAfter returns the error of a resource or CRD that is gone, unless a Secret is left of it.
func (c *cleaner) cleanUpAfter(ctx context.Context, args []string, sought []client.Object, gone error) (err error) {
	if len(args) == 0 {
		err = c.releaseStrayCredentials(ctx)
	} else if kindOf(sought[0]) == arcusv1.MemcachedKind {
		err = c.releaseIfGone(ctx, path.Base(args[0]))
	}
	if err == nil && len(c.report.Items) == 0 {
		return gone
	}
	return err
}

func (c *cleaner) finish(ctx context.Context, object client.Object) error {
	if cache, isCache := object.(*arcusv1.ArcusMemcached); isCache {
		return c.finishCache(ctx, cache)
	}
	caches, err := fleet.ListCaches(ctx, c.client, "")
	if apierrors.IsForbidden(err) {
		caches, err = fleet.ListCaches(ctx, c.client, object.GetNamespace())
	}
	if err != nil {
		return err
	}
	for _, cache := range caches {
		if cache.NeedsItsEnsemble() && fleet.Uses(cache, object) {
			return fmt.Errorf("ArcusZookeeper %s is still used by ArcusMemcached %s in namespace %s: "+
				"only if that cache is no longer needed, delete it and clean it up first", object.GetName(), cache.Name, cache.Namespace)
		}
	}
	return c.letGo(ctx, object, arcusv1.InUseFinalizer, nil)
}

func (c *cleaner) finishCache(ctx context.Context, cache *arcusv1.ArcusMemcached) error {
	var sets appsv1.StatefulSetList
	if err := c.client.List(ctx, &sets, client.InNamespace(cache.Namespace), client.MatchingLabels(resources.MemcachedWorkload(cache).Labels())); err != nil {
		return err
	}
	if controllerutil.ContainsFinalizer(cache, metav1.FinalizerOrphanDependents) ||
		slices.ContainsFunc(sets.Items, func(set appsv1.StatefulSet) bool { return !metav1.IsControlledBy(&set, cache) }) {
		return c.letCacheGo(ctx, cache, nil) // Nodes that keep running keep their znodes.
	}
	// The nodes would otherwise pass their keys round as they stop.
	err := c.onEachEnsemble(ctx, cache, func(claim registry.Claim) error {
		handovers, err := claim.Handovers(ctx)
		if err != nil {
			return err
		}
		return claim.SetMigration(ctx, handovers, nil)
	})
	if err != nil {
		return err
	}
	if err := c.stopNodes(ctx, cache, sets.Items); err != nil {
		return fmt.Errorf("stopping the pods of %s: %w", cache.Name, err)
	}
	var kept []string
	err = c.onEachEnsemble(ctx, cache, func(claim registry.Claim) error {
		lists, err := claim.Withdraw(ctx, func(entry registry.Entry) bool { return podOf(cache, entry) != "" })
		kept = append(kept, lists...)
		return err
	})
	if err == nil {
		err = c.letCacheGo(ctx, cache, kept)
	}
	if err != nil {
		return err
	}
	return c.finishOwnEnsemble(ctx, cache)
}

func (c *cleaner) letCacheGo(ctx context.Context, cache *arcusv1.ArcusMemcached, kept []string) error {
	if err := c.letGo(ctx, cache.DeepCopy(), arcusv1.UnregisterFinalizer, kept); err != nil {
		return err
	}
	return c.releaseCredentials(ctx, cache)
}

// onEachEnsemble leaves out an ArcusZookeeper that has gone before the cache.
func (c *cleaner) onEachEnsemble(ctx context.Context, cache *arcusv1.ArcusMemcached, work func(registry.Claim) error) error {
	if c.keepZnodes {
		return nil
	}
	if name := cache.ZookeeperName(); name != "" {
		if err := c.client.Get(ctx, client.ObjectKey{Namespace: cache.Namespace, Name: name}, &arcusv1.ArcusZookeeper{}); err != nil {
			return ignoreGone(err)
		}
	}
	for _, ensemble := range cache.RegisteredOn() {
		address, err := zookeeper.ParseAddress(ensemble)
		if err != nil {
			return err
		}
		access, cure, err := c.accessFor(ctx, cache, address)
		if err != nil {
			return err
		}
		service, err := c.openService(ctx, cache, address, access)
		if err != nil {
			return fmt.Errorf("%w; to go on without it, pass --keep-znodes", err)
		}
		err = work(registry.Claim{Service: service, Owner: arcusv1.ZnodeOwner(client.ObjectKeyFromObject(cache))})
		if service.Session.Close(); errors.Is(err, zk.ErrNoAuth) {
			return fmt.Errorf("%w: %s; to leave the znodes, pass --keep-znodes", err, cure)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *cleaner) stopNodes(ctx context.Context, cache *arcusv1.ArcusMemcached, sets []appsv1.StatefulSet) error {
	for i := range sets {
		if err := c.client.Delete(ctx, &sets[i], client.Preconditions{UID: &sets[i].UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		observed, err := fleet.Read(ctx, c.client, resources.MemcachedWorkload(cache))
		return err == nil && len(observed.Pods) == 0, err
	})
}

// finishOwnEnsemble does not wait for the garbage collector, which would only leave it hanging in turn.
func (c *cleaner) finishOwnEnsemble(ctx context.Context, cache *arcusv1.ArcusMemcached) error {
	ensemble := &arcusv1.ArcusZookeeper{}
	if err := c.client.Get(ctx, client.ObjectKeyFromObject(cache), ensemble); err != nil || !metav1.IsControlledBy(ensemble, cache) {
		return ignoreGone(err)
	}
	if err := c.client.Delete(ctx, ensemble, client.Preconditions{UID: &ensemble.UID}); err != nil {
		return client.IgnoreNotFound(err)
	}
	return c.finish(ctx, ensemble)
}

// isGone also covers a resource whose CRD an uninstall has removed.
func isGone(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func ignoreGone(err error) error {
	if isGone(err) {
		return nil
	}
	return err
}

func (c *cleaner) letGo(ctx context.Context, object client.Object, finalizer string, kept []string) error {
	uid := object.GetUID()
	return client.IgnoreNotFound(retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || object.GetUID() != uid {
			return err
		}
		before, _ := object.DeepCopyObject().(client.Object)
		controllerutil.RemoveFinalizer(object, finalizer)
		err := c.client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		if err == nil {
			done := outcomeOf(object, "deleted")
			if done.Kept = kept; finalizer == arcusv1.CredentialsFinalizer {
				done.Result = "released" // It stays if its cache has left it an orphan.
			}
			c.report.Items = append(c.report.Items, done)
		}
		return err
	}))
}
