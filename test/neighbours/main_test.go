//go:build e2e

// Package neighbours tests the operator beside other projects' real programs: a firewall that enforces NetworkPolicy,
// the Prometheus Operator, ZooKeeper 3.9 and the oldest supported Kubernetes. It needs the cluster of hack/e2e-neighbours.
package neighbours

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

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const root = "../../"

var (
	config *rest.Config
	admin  client.WithWatch
	node   corev1.Node
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(zap.New(zap.WriteTo(io.Discard)))
	for _, step := range []func() error{connect, packImages, startFirewall} {
		if err := step(); err != nil {
			log.Fatalf("the suite needs the cluster that make e2e-neighbours sets up: %v", err)
		}
	}
	os.Exit(m.Run())
}

func connect() (err error) {
	// The firewall rewrites the rules of whatever network it runs in.
	if os.Getenv("STATE") == "" || os.Getenv("KUBECONFIG") != os.Getenv("STATE")+"/kubeconfig" {
		return errors.New("this is not a command of hack/cluster exec")
	}
	if config, admin, err = kube.Dial(); err != nil {
		return err
	}
	return admin.Get(context.Background(), client.ObjectKey{Name: "node"}, &node)
}

// packImages puts the real ZooKeeper 3.9 under the default's name, where the other suites have 3.8.
func packImages() error {
	for image, name := range map[string]string{
		"apache-zookeeper":           "library/zookeeper:" + defaultZookeeper,
		"zookeeper":                  "library/zookeeper:" + oldZookeeper,
		"prometheus":                 prometheusImage,
		"prometheus-config-reloader": reloaderImage,
		"busybox":                    "library/busybox:e2e",
	} {
		if output, err := rig.Try(root+"hack/images", image, name); err != nil {
			return fmt.Errorf("packing %s: %w\n%s", image, err, output)
		}
	}
	return nil
}

func startFirewall() error {
	_, err := start("kube-router", "--kubeconfig", os.Getenv("KUBECONFIG"), "--hostname-override", node.Name,
		"--run-firewall", "--run-router=false", "--run-service-proxy=false", "--enable-cni=false", "--service-cluster-ip-range=10.96.0.0/16")
	return err
}

// start runs a program until the suite ends at the latest. Its output goes beside the cluster's logs.
func start(program string, args ...string) (*exec.Cmd, error) {
	output, err := os.Create(filepath.Join(os.Getenv("STATE"), "log", program+".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr, command.SysProcAttr = output, output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command, command.Start()
}
