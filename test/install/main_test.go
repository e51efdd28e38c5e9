//go:build e2e

// Package install tests each way of installing the operator. It needs the local cluster with OLM and no operator, which
// make e2e-install sets up. The tests share the CRDs, so they run one after another.
package install

import (
	"fmt"
	"io"
	"log"
	"os"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers"
	"github.com/arcus-operator/arcus-operator/pkg/cacheclient"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	root      = "../../"
	registry  = "10.88.0.1:5000"
	imageBase = registry + "/arcus-operator"
)

var admin client.WithWatch

func TestMain(m *testing.M) {
	ctrl.SetLogger(zap.New(zap.WriteTo(io.Discard)))
	if err := connect(); err != nil {
		log.Fatalf("the suite needs the cluster that make e2e-install sets up: %v", err)
	}
	os.Exit(m.Run())
}

func connect() error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return err
	}
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	admin, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
	return err
}

// removeCRDsLast leaves the next test a cluster that has never seen the operator.
func removeCRDsLast(t *testing.T) {
	t.Setenv("KUBECACHEDIR", t.TempDir()) // Kubectl would remember which kinds there were.
	t.Cleanup(func() {
		// After a failure, resources may be left whose operator is gone.
		_, _ = rig.Try("sh", "-c",
			`kubectl get memcacheds,zookeepers --all-namespaces -o yaml | kubectl patch -f - --type merge -p '{"metadata":{"finalizers":null}}'`)
		rig.Run(t, "kubectl", "delete", "--ignore-not-found", "crd/memcacheds.jam2in.com", "crd/zookeepers.jam2in.com")
	})
}

// newTenant returns a namespace whose resources are deleted when the test ends, before any operator installed so far.
func newTenant(t *testing.T) *kube.Namespace {
	tenant := kube.NewNamespace(t, admin)
	t.Cleanup(func() { deleteClusters(tenant) })
	return tenant
}

func deleteClusters(tenant *kube.Namespace) {
	if !tenant.Failed() {
		tenant.Kubectl("delete", "memcacheds,zookeepers", "--all")
	}
}

// createSmallCache creates the cache "test" on the ensemble "zk".
func createSmallCache(tenant *kube.Namespace) *kube.Cache {
	tenant.Ensemble("zk").Create(func(z *arcusv1.ArcusZookeeper) { z.Spec.Replicas = new(int32(1)) })
	return tenant.CreateCache("test", func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperRef = new(int32(2)), &arcusv1.ZookeeperReference{Name: "zk"}
	})
}

// fill waits for a cache and stores keys in it as an application would. The result checks that all are still there.
func fill(cache *kube.Cache) (assertKeysKept func()) {
	t := cache.In
	binding := kube.Get(t, t, cache.AwaitReady().Status.Binding.Name, &corev1.Secret{}).Data
	ensemble, err := zookeeper.ParseAddress(string(binding["ARCUS_ADDRESS"]))
	require.NoError(t, err)
	application := cacheclient.New(t.Context(), ensemble, string(binding["ARCUS_SERVICE_CODE"]), zookeeper.DialDirect)
	rig.Await(t, func(c *assert.CollectT) { assert.NoError(c, application.Set(t.Context(), "first", []byte("-"), 0)) })

	const keys = 500
	for i := range keys {
		require.NoError(t, application.Set(t.Context(), fmt.Sprint("key", i), fmt.Append(nil, i), 0))
	}
	assertKeysKept = func() {
		t.Helper()
		for i := range keys {
			value, err := application.Get(t.Context(), fmt.Sprint("key", i))
			require.NoError(t, err)
			require.Equal(t, fmt.Sprint(i), string(value))
		}
	}
	assertKeysKept()
	return assertKeysKept
}

// mayManage reports whether the operator that is installed in home has rights in a namespace.
func mayManage(home *kube.Namespace, account, namespace string) bool {
	_, err := rig.Try("kubectl", "auth", "can-i", "list", "secrets", "--namespace", namespace, "--as", "system:serviceaccount:"+home.ID+":"+account)
	return err == nil
}

func awaitNoOperator(home *kube.Namespace) {
	rig.Await(home, func(c *assert.CollectT) {
		assert.Empty(c, home.Kubectl("get", "pods", "-o", "name", "--selector", "app.kubernetes.io/name=arcus-operator"))
	})
}
