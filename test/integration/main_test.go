//go:build integration

// Package integration runs the operator against a real API server, workload controllers, garbage collector
// and ZooKeeper, with the RBAC that ships. Only the kubelet and what runs in the pods are played.
package integration

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/arcus-operator/arcus-operator/controllers"
)

var (
	adminConfig *rest.Config
	admin       client.WithWatch
)

func TestMain(m *testing.M) {
	logs := io.Discard
	if os.Getenv("OPERATOR_LOGS") != "" {
		logs = os.Stderr
	}
	ctrl.SetLogger(zap.New(zap.WriteTo(logs)))
	klog.SetLogger(ctrl.Log)

	dir, err := os.MkdirTemp("", "integration")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	environment := &envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}, ErrorIfCRDPathMissing: true}
	code := 1
	if err := startControlPlane(ctx, environment, dir); err != nil {
		log.Printf("starting the control plane (make test installs it): %v", err)
	} else {
		code = m.Run()
	}
	stop()
	if err := errors.Join(environment.Stop(), os.RemoveAll(dir)); err != nil {
		log.Print(err)
	}
	os.Exit(code)
}

func startControlPlane(ctx context.Context, environment *envtest.Environment, dir string) (err error) {
	plane := &environment.ControlPlane
	plane.Etcd = &envtest.Etcd{}
	for program, path := range map[string]*string{
		"etcd": &plane.Etcd.Path, "kube-apiserver": &plane.GetAPIServer().Path, "kubectl": &plane.KubectlPath,
	} {
		if *path, err = exec.LookPath(program); err != nil {
			return err
		}
	}
	plane.APIServer.Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	if adminConfig, err = environment.Start(); err != nil {
		return err
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return err
	}
	if admin, err = client.NewWithWatch(adminConfig, client.Options{Scheme: scheme}); err != nil {
		return err
	}

	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := errors.Join(os.WriteFile(kubeconfig, environment.KubeConfig, 0o600), os.Setenv("KUBECONFIG", kubeconfig)); err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, "kubectl", "apply", "--server-side", "-k", "../../config/default").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	controllerManager := exec.CommandContext(ctx, "kube-controller-manager", "--kubeconfig", kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--controllers=statefulset,deployment,replicaset,disruption,garbagecollector,horizontalpodautoscaling",
		"--horizontal-pod-autoscaler-sync-period=1s",
		"--kube-api-qps=500", "--kube-api-burst=500")
	controllerManager.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return controllerManager.Start()
}
