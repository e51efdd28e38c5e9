package kube

import (
	"testing"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// InstallMonitoringKinds installs the Prometheus Operator's three CRDs, generated from its types as its own are.
func InstallMonitoringKinds(t testing.TB) {
	t.Helper()
	dir := t.TempDir()
	rig.Run(t, "controller-gen", "crd", "paths=github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1", "output:dir="+dir)
	for _, plural := range []string{"podmonitors", "servicemonitors", "prometheusrules"} {
		rig.Run(t, "kubectl", "apply", "--server-side", "-f", dir+"/monitoring.coreos.com_"+plural+".yaml")
	}
}
