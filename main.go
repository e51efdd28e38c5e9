// Command arcus-operator runs ARCUS cache clusters and their ZooKeeper ensembles on Kubernetes.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // Kubeconfigs with an auth provider work with "make run".
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/arcus-operator/arcus-operator/controllers"
	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/pkg/platform"
)

// version is set by the build.
var version = "dev"

// The heap is mostly a cache of objects that rarely change. Go's default would let as much garbage gather beside it.
const gcPercent = 50

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "arcus-operator:", err)
		os.Exit(1)
	}
}

func run() error {
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	o, err := options.Parse(flag.CommandLine, os.Args[1:], os.Getenv)
	if err != nil {
		return err
	}
	log := zap.New(zap.UseFlagOptions(&logging))
	ctrl.SetLogger(log)
	klog.SetLogger(log)

	ctx := ctrl.SetupSignalHandler()
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	cluster, err := platform.Detect(ctx, config, o)
	if err != nil {
		return err
	}
	managerOptions, err := controllers.ManagerOptions(o, cluster.OperatorNamespace)
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, managerOptions)
	if err != nil {
		return err
	}
	if err := controllers.Setup(ctx, manager, o, cluster); err != nil {
		return err
	}
	log.Info("Starting", "version", version, "namespaces", o.Namespaces, "agent", cluster.AgentImage, "platform", cluster.Platform)
	return manager.Start(ctx)
}
