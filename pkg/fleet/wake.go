package fleet

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// EnqueueInstance maps an object that is labelled as part of one of apps to the resource that it was made for.
func EnqueueInstance(apps ...string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
		labels := object.GetLabels()
		if !slices.Contains(apps, labels[resources.AppLabel]) {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: labels[resources.InstanceLabel]}}}
	})
}

// UsersOf lists the caches that use an ArcusZookeeper, by name.
func UsersOf(ctx context.Context, reader client.Reader, ensemble client.Object) ([]*arcusv1.ArcusMemcached, error) {
	var caches arcusv1.ArcusMemcachedList
	err := reader.List(ctx, &caches, client.InNamespace(ensemble.GetNamespace()))
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil // An uninstall has removed the caches' CRD first.
	}
	var users []*arcusv1.ArcusMemcached
	for i := range caches.Items {
		if caches.Items[i].ZookeeperName() == ensemble.GetName() {
			users = append(users, &caches.Items[i])
		}
	}
	slices.SortFunc(users, func(a, b *arcusv1.ArcusMemcached) int { return cmp.Compare(a.Name, b.Name) })
	return users, err
}

// Waker is a source through which events outside Kubernetes start a pass.
type Waker struct {
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Start implements source.Source. The controller calls it before its first pass.
func (w *Waker) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.queue = queue
	return nil
}

// For returns a function that asks for a pass over the resource, and never blocks.
func (w *Waker) For(resource client.Object) func() {
	request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(resource)}
	return func() { w.queue.Add(request) }
}

func (*Waker) String() string { return "ZooKeeper" }
