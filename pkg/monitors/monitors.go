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

// +kubebuilder:rbac:groups=monitoring.coreos.com,resources=servicemonitors;podmonitors;prometheusrules,verbs=get;list;watch;create;update;delete

const (
	// checkInterval is how long an answer about the kinds counts. Watching CRDs would take cluster-wide rights.
	checkInterval = 10 * time.Second
	// Trouble with monitoring must leave a pass the time for its real work.
	patience = 10 * time.Second
)

// Keeper serves one controller.
type Keeper struct {
	discovery discovery.DiscoveryInterface
	// Each of these has the controller watch some kinds, the first time that it is called.
	watch, watchPodMonitors func() error

	mu      sync.Mutex
	checked time.Time
	served  []metav1.APIResource
}

// NewKeeper returns one that has the controller watch the objects of its owners, once there can be any.
func NewKeeper(manager ctrl.Manager, c controller.Controller, owner client.Object) (*Keeper, error) {
	config := *manager.GetConfig()
	config.Timeout = patience
	kinds, err := discovery.NewDiscoveryClientForConfig(&config)
	owners := handler.EnqueueRequestForOwner(manager.GetScheme(), manager.GetRESTMapper(), owner, handler.OnlyControllerOwner())
	watch := func(kind client.Object) error { return c.Watch(source.Kind(manager.GetCache(), kind, owners)) }
	return &Keeper{
		discovery: kinds,
		watch: sync.OnceValue(func() error {
			return errors.Join(watch(&monitoringv1.ServiceMonitor{}), watch(&monitoringv1.PrometheusRule{}))
		}),
		watchPodMonitors: sync.OnceValue(func() error { return watch(&monitoringv1.PodMonitor{}) }),
	}, err
}

// isInstalled keeps its last answer while the API server gives none.
func (k *Keeper) isInstalled(resource string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.checked) >= checkInterval {
		list, err := k.discovery.ServerResourcesForGroupVersion(monitoringv1.SchemeGroupVersion.String())
		if k.checked = time.Now(); err == nil {
			k.served = list.APIResources
		} else if apierrors.IsNotFound(err) {
			k.served = nil
		}
	}
	return slices.ContainsFunc(k.served, func(r metav1.APIResource) bool { return r.Name == resource })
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
	if !k.isInstalled(monitoringv1.ServiceMonitorName) || !k.isInstalled(monitoringv1.PrometheusRuleName) {
		feature.Obstacle = status.Because(arcusv1.ReasonCRDsMissing,
			"the kinds ServiceMonitor and PrometheusRule do not exist: install the Prometheus Operator. The pods serve their metrics regardless")
		return feature
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return conclude(feature, errors.Join(k.watch(), a.ApplyIf(ctx, wanted, build.ServiceMonitor()), a.ApplyIf(ctx, wanted, build.PrometheusRule())))
}

// AddPodMonitor follows Apply, and takes and returns its outcome. The monitor exists while monitoring is wanted, and there are to be such pods.
func (k *Keeper) AddPodMonitor(ctx context.Context, a apply.Applier, outcome *status.Feature, hasPods bool, monitor *monitoringv1.PodMonitor) *status.Feature {
	if outcome == nil || outcome.Obstacle != nil {
		return outcome
	}
	feature, wanted := *outcome, outcome.Wanted && hasPods
	if !k.isInstalled(monitoringv1.PodMonitorName) {
		if wanted {
			feature.Obstacle = status.Because(arcusv1.ReasonCRDsMissing, "the kind PodMonitor does not exist, so nothing scrapes the routers: install its CRD")
		}
		return &feature
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return conclude(&feature, errors.Join(k.watchPodMonitors(), a.ApplyIf(ctx, wanted, monitor)))
}

func conclude(feature *status.Feature, err error) *status.Feature {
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
