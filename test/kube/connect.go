package kube

import (
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/controllers"
)

// Connect returns a client for the cluster that KUBECONFIG names.
func Connect(t testing.TB) client.WithWatch {
	ctrl.SetLogger(logr.Discard())
	config, err := ctrl.GetConfig()
	require.NoError(t, err)
	scheme, err := controllers.NewScheme()
	require.NoError(t, err)
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	require.NoError(t, err)
	return c
}
