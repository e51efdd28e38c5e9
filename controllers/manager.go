// Package controllers assembles the manager that runs the controller of each kind.
package controllers

import (
	"context"
	"errors"
	"time"

	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached"
	"github.com/arcus-operator/arcus-operator/controllers/upgradeable"
	zkcontroller "github.com/arcus-operator/arcus-operator/controllers/zookeeper"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/metricsauth"
	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/pkg/platform"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	// A pass can wait seconds for a silent agent; the other clusters must not.
	workers     = 16
	passTimeout = time.Minute
)

// NewScheme returns the types that the operator works with.
func NewScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(
		clientgoscheme.AddToScheme(scheme), arcusv1.AddToScheme(scheme), operatorsv2.AddToScheme(scheme), monitoringv1.AddToScheme(scheme))
}

// ManagerOptions configures a manager. Without a namespace of its own it holds no election.
func ManagerOptions(o *options.Options, ownNamespace string) (ctrl.Options, error) {
	scheme, err := NewScheme()
	return ctrl.Options{
		Scheme: scheme,
		Cache:  cacheOptions(o.Namespaces),
		Metrics: metricsserver.Options{
			BindAddress:    o.MetricsAddress,
			SecureServing:  true,
			CertDir:        o.MetricsCertDir,
			FilterProvider: metricsauth.Filter,
		},
		HealthProbeBindAddress:        o.ProbeAddress,
		LeaderElection:                o.LeaderElect && ownNamespace != "",
		LeaderElectionID:              o.OperatorName + "-lock",
		LeaderElectionNamespace:       ownNamespace,
		LeaderElectionReleaseOnCancel: true,
		Controller:                    config.Controller{MaxConcurrentReconciles: workers, ReconciliationTimeout: passTimeout},
	}, err
}

// cacheOptions admits the operator's own kinds and LimitRanges, and of all others only what the operator made.
func cacheOptions(namespaces []string) cache.Options {
	options := cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{resources.ManagedByLabel: resources.ManagedBy}),
		DefaultTransform:     cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{
			&arcusv1.ArcusMemcached{}: {Label: labels.Everything()},
			&arcusv1.ArcusZookeeper{}: {Label: labels.Everything()},
			&corev1.LimitRange{}:      {Label: labels.Everything()},
		},
	}
	if len(namespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range namespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// Setup adds the controllers and health checks to a manager that runs until ctx ends.
func Setup(ctx context.Context, manager ctrl.Manager, o *options.Options, cluster platform.Cluster) error {
	sessions := &zookeeper.Pool{}
	context.AfterFunc(ctx, sessions.Close)
	caches := &memcached.Reconciler{
		Client:         manager.GetClient(),
		Fresh:          manager.GetAPIReader(),
		Recorder:       manager.GetEventRecorder(resources.ManagedBy),
		Network:        cluster.Network,
		Sessions:       sessions,
		Platform:       cluster.Platform,
		Images:         resources.Images{Server: o.MemcachedImage, Agent: cluster.AgentImage},
		AllowedServers: o.AllowedServers,
		CleanupTimeout: o.CleanupTimeout,
	}
	ensembles := &zkcontroller.Reconciler{
		Client:   caches.Client,
		Fresh:    caches.Fresh,
		Recorder: caches.Recorder,
		Network:  cluster.Network,
		Sessions: sessions,
		Platform: cluster.Platform,
		Images:   resources.Images{Server: o.ZookeeperImage, Agent: cluster.AgentImage},
	}
	if o.OperatorCondition != "" {
		gate := &upgradeable.Reconciler{
			Client: caches.Client, Fresh: caches.Fresh, Condition: client.ObjectKey{Namespace: cluster.OperatorNamespace, Name: o.OperatorCondition},
		}
		if err := gate.SetupWithManager(manager); err != nil {
			return err
		}
	}
	return errors.Join(
		fleet.Index(ctx, manager.GetFieldIndexer()),
		caches.SetupWithManager(ctx, manager),
		ensembles.SetupWithManager(manager),
		// A replica that waits to lead is as ready as the leader.
		manager.AddReadyzCheck("ping", healthz.Ping),
		manager.AddHealthzCheck("ping", healthz.Ping),
	)
}
