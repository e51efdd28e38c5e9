// Package upgradeable tells OLM not to replace the operator in the middle of a ZooKeeper reconfiguration.
package upgradeable

import (
	"context"
	"time"

	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// A hold runs out by the clock, which cannot be watched.
const recheckInterval = 15 * time.Second

// Reconciler keeps the Upgradeable condition of the operator's OperatorCondition.
type Reconciler struct {
	Client client.Client
	// Fresh is needed because OLM lets the operator get that one object, but not watch it.
	Fresh     client.Reader
	Condition client.ObjectKey
}

// SetupWithManager registers the controller.
func (r *Reconciler) SetupWithManager(manager ctrl.Manager) error {
	request := ctrl.Request{NamespacedName: r.Condition}
	// The last leader may have left a hold behind, for ensembles that are gone.
	atStart := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(request)
		return nil
	})
	return ctrl.NewControllerManagedBy(manager).
		Named("upgradeable").
		Watches(&arcusv1.ArcusZookeeper{}, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{request}
		})).
		WatchesRawSource(atStart).
		Complete(r)
}

// Reconcile writes the condition if it has changed.
func (r *Reconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	var ensembles arcusv1.ArcusZookeeperList
	if err := r.Client.List(ctx, &ensembles); err != nil {
		return ctrl.Result{}, err
	}
	var object operatorsv2.OperatorCondition
	if err := r.Fresh.Get(ctx, r.Condition, &object); err != nil {
		return ctrl.Result{}, err
	}
	next := decide(meta.FindStatusCondition(object.Spec.Conditions, operatorsv2.Upgradeable), ensembles.Items, time.Now())
	if meta.SetStatusCondition(&object.Spec.Conditions, next) {
		// OLM writes to the object too.
		if err := r.Client.Update(ctx, &object); apierrors.IsConflict(err) {
			return ctrl.Result{RequeueAfter: time.Second}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	if next.Reason == reasonIdle {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: recheckInterval}, nil
}
