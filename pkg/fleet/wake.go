package fleet

import (
	"context"
	"slices"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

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
