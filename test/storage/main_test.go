//go:build e2e

// Package storage tests an ensemble's backups, restores and volumes on a bad day, on each supported ZooKeeper. It needs the
// cluster of hack/e2e-storage.
package storage

import (
	"fmt"
	"io"
	"log"
	"os"
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	root = "../../"
	// nodeIP is where pods reach a server that a test has started.
	nodeIP = "10.88.0.1"
)

var (
	admin client.WithWatch
	// packers names what hack/images packs for each version of ZooKeeper.
	packers = map[string]string{"3.8.0": "zookeeper", "3.9.4": "apache-zookeeper"}
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(zap.New(zap.WriteTo(io.Discard)))
	if err := prepare(); err != nil {
		log.Fatalf("the suite needs the cluster that make e2e-storage sets up: %v", err)
	}
	os.Exit(m.Run())
}

func prepare() (err error) {
	for version, packer := range packers {
		if output, err := rig.Try(root+"hack/images", packer, "library/zookeeper:"+version); err != nil {
			return fmt.Errorf("packing %s: %w\n%s", packer, err, output)
		}
	}
	_, admin, err = kube.Dial()
	return err
}

func onEachZooKeeper(t *testing.T, test func(*scene)) {
	t.Parallel()
	for version := range packers {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(newScene(t, version))
		})
	}
}
