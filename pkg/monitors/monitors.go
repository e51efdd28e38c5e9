// Package monitors keeps the Prometheus Operator's objects of a cluster. Their kinds may come and go while the operator runs.
package monitors

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=servicemonitors;prometheusrules,verbs=get;list;watch;create;update;delete

const (
	// checkInterval is how long an answer about the kinds counts. Watching CRDs would take cluster-wide rights.
	checkInterval = 10 * time.Second
	// Trouble with monitoring must leave a pass the time for its real work.
	patience = 10 * time.Second
)

// Keeper serves one controller.
type Keeper struct {
	discovery discovery.DiscoveryInterface
	watch     func() error

	mu        sync.Mutex
	checked   time.Time
	installed bool
}

// NewKeeper returns one that has the controller watch the objects of its owners, once there can be any.
func NewKeeper(manager ctrl.Manager, c controller.Controller, owner client.Object) (*Keeper, error) {
	config := *manager.GetConfig()
	config.Timeout = patience
	kinds, err := discovery.NewDiscoveryClientForConfig(&config)
	owners := handler.EnqueueRequestForOwner(manager.GetScheme(), manager.GetRESTMapper(), owner, handler.OnlyControllerOwner())
	return &Keeper{discovery: kinds, watch: sync.OnceValue(func() error {
		return errors.Join(
			c.Watch(source.Kind[client.Object](manager.GetCache(), &monitoringv1.ServiceMonitor{}, owners)),
			c.Watch(source.Kind[client.Object](manager.GetCache(), &monitoringv1.PrometheusRule{}, owners)))
	})}, err
}

// areInstalled keeps its last answer while the API server gives none.
func (k *Keeper) areInstalled() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.checked) < checkInterval {
		return k.installed
	}
	served, err := k.discovery.ServerResourcesForGroupVersion(monitoringv1.SchemeGroupVersion.String())
	has := func(name string) bool {
		return err == nil && slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == name })
	}
	if k.checked = time.Now(); err == nil || apierrors.IsNotFound(err) {
		k.installed = has(monitoringv1.ServiceMonitorName) && has(monitoringv1.PrometheusRuleName)
	}
	return k.installed
}

// Builder makes a cluster's objects. Without a spec that asks for them, they have only their names.
type Builder interface {
	ServiceMonitor() *monitoringv1.ServiceMonitor
	PrometheusRule() *monitoringv1.PrometheusRule
}

// Apply makes or removes the objects. What goes wrong is the feature's obstacle and stops no pass. The result is nil
// if that is not known.
func (k *Keeper) Apply(ctx context.Context, a apply.Applier, wanted bool, build Builder) *status.Feature {
	feature := &status.Feature{Type: arcusv1.ConditionMonitoringActive, Wanted: wanted}
	if !k.areInstalled() {
		feature.Obstacle = status.Because(arcusv1.ReasonCRDsMissing,
			"the kinds ServiceMonitor and PrometheusRule do not exist: install the Prometheus Operator. The pods serve their metrics regardless")
		return feature
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := errors.Join(k.watch(), a.ApplyIf(ctx, wanted, build.ServiceMonitor()), a.ApplyIf(ctx, wanted, build.PrometheusRule()))
	switch cause, expected := errors.AsType[*status.Cause](err); {
	case expected:
		feature.Obstacle = cause
	case errors.Is(err, status.ErrRetry) || apierrors.IsConflict(err):
		return nil // A watch brings another pass.
	case err != nil:
		feature.Obstacle = status.Because(arcusv1.ReasonReconcileFailed, "%v", err)
	}
	return feature
}

// Summarize adds the outcome of Apply, or nil, to a pass's. Nothing tells of an obstacle's end, so it has to be looked for.
func Summarize(summary *status.Summary, feature *status.Feature) {
	if summary.Features = append(summary.Features, feature); feature != nil && feature.Wanted && feature.Obstacle != nil {
		summary.LookAgainIn(checkInterval)
	}
}
