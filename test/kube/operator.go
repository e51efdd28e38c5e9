package kube

import (
	"context"
	"net/http"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/arcus-operator/arcus-operator/controllers"
	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/pkg/platform"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// RunOperator runs the operator in this process until ctx ends.
func RunOperator(ctx context.Context, config *rest.Config, o *options.Options, cluster platform.Cluster) error {
	managerOptions, err := controllers.ManagerOptions(o, "")
	if err != nil {
		return err
	}
	managerOptions.Controller.SkipNameValidation = new(true)
	// A retry would hide a panic from the test.
	managerOptions.Controller.RecoverPanic = new(false)
	manager, err := ctrl.NewManager(config, managerOptions)
	if err != nil {
		return err
	}
	if err := controllers.Setup(ctx, manager, o, cluster); err != nil {
		return err
	}
	// A manager that is cancelled while it starts spins for ever.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() {
		select {
		case <-manager.Elected():
			<-ctx.Done()
			stop()
		case <-running.Done():
		}
	}()
	return manager.Start(running)
}

// Leader waits until a pod of the operator in its namespace holds the lease.
func Leader(home *Namespace) (pod *corev1.Pod) {
	rig.Await(home, func(c *assert.CollectT) {
		holder := Get(c, home, "arcus-operator-lock", &coordinationv1.Lease{}).Spec.HolderIdentity
		name, _, _ := strings.Cut(*holder, "_")
		require.NotEmpty(c, name)
		pod = Get(c, home, name, &corev1.Pod{})
		assert.Nil(c, pod.DeletionTimestamp)
	})
	return pod
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Intercept returns a copy of config whose requests go through intercept.
func Intercept(config *rest.Config, intercept func(next http.RoundTripper, request *http.Request) (*http.Response, error)) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) { return intercept(next, request) })
	})
	return config
}

// IsWrite reports whether a request changes anything but Events.
func IsWrite(request *http.Request) bool {
	return request.Method != http.MethodGet && !strings.Contains(request.URL.Path, "/events")
}
