//go:build e2e

// Package e2e tests a deployed operator as its users would, through nothing but a kubeconfig.
package e2e

import (
	"cmp"
	"context"
	"io"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/pkg/platform"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

var (
	config  *rest.Config
	admin   client.WithWatch
	cluster platform.Cluster

	operatorNamespace = cmp.Or(os.Getenv("E2E_OPERATOR_NAMESPACE"), "arcus-system")
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(zap.New(zap.WriteTo(io.Discard)))
	klog.SetLogger(ctrl.Log)
	if err := connect(); err != nil {
		log.Fatalf("the suite needs a cluster with the operator deployed, which make e2e sets up: %v", err)
	}
	os.Exit(m.Run())
}

func connect() (err error) {
	if config, admin, err = kube.Dial(); err != nil {
		return err
	}
	cluster, err = platform.Detect(context.Background(), config, &options.Options{AgentImage: "unused"})
	return err
}

// operatorHome is the operator's namespace, which no test deletes.
func operatorHome(t testing.TB) *kube.Namespace {
	return &kube.Namespace{TB: t, Client: admin, ID: operatorNamespace}
}

func example(t testing.TB, name string) string {
	t.Helper()
	manifest, err := os.ReadFile("../../examples/" + name)
	require.NoError(t, err)
	return string(manifest)
}
