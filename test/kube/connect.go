package kube

import (
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/controllers"
)

// Dial returns a client for the cluster that KUBECONFIG names, with its configuration.
func Dial() (*rest.Config, client.WithWatch, error) {
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, nil, err
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return nil, nil, err
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	return config, c, err
}

// Connect is Dial for a suite without a TestMain.
func Connect(t testing.TB) client.WithWatch {
	ctrl.SetLogger(logr.Discard())
	_, c, err := Dial()
	require.NoError(t, err)
	return c
}
