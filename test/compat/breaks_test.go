//go:build compat

package compat

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const cacheCRD = crdFolder + "/jam2in.com_memcacheds.yaml"

// deliberateBreaks are edits of the first release, which never changes, and what each check has to say of them.
var deliberateBreaks = map[string][]struct{ file, old, new, finding string }{
	"Go API": {
		{"apis/v1/metadata.go", `"jam2in.com/adopt"`, `"jam2in.com/take"`, "./apis/v1.AdoptAnnotation: value changed"},
		{"controllers/upgradeable/controller.go", "Reconciler struct {", "Reconciler struct {\n_ func()", "./controllers/upgradeable.Reconciler: old is comparable"},
		{"pkg/agentapi/agentapi.go", "Restarts int `", "Restarts int64 `", "./pkg/agentapi.Status.Restarts: changed from int to int64"},
	},
	"CRD names": {
		{cacheCRD, "    - mc\n", "    - amc\n", "ArcusMemcached v1: short name mc is gone"},
		{cacheCRD, "name: Container", "name: Server", "ArcusMemcached v1: column Container is gone"},
		{cacheCRD, "      status: {}\n", "", "ArcusMemcached v1: subresource status is gone"},
	},
	"CRD fields": {
		{cacheCRD, " paused:\n", " suspended:\n", "ArcusMemcached v1 .spec.paused is gone"},
		{cacheCRD, "of the pods.\n                type: string", "of the pods.\n                type: object", ".status.selector: type was string and is object"},
		{cacheCRD, "default: 600\n", "default: 60\n", ".spec.migration.timeLimitSeconds: default was 600 and is 60"},
		{cacheCRD, "maximum: 500\n", "maximum: 50\n", ".spec.replicas: maximum was 500 and is 50"},
	},
	"manifests": {
		{cacheCRD, "!has(self.replication) || !has(self.autoscaling)", "!has(self.autoscaling)", "examples/autoscaling.yaml: "},
		{cacheCRD, " from:\n", " peers:\n", `docs/security.md: ArcusMemcached in version "v1" cannot be handled as a ArcusMemcached: strict decoding error`},
	},
	"operator flags": {
		{"pkg/options/options.go", `"cleanup-timeout"`, `"timeout"`, "arcus-operator --cleanup-timeout is gone"},
		{"pkg/options/options.go", `":8443"`, `":8080"`, "arcus-operator --metrics-bind-address was"},
	},
	"agent flags": {
		{"cmd/arcus-agent/backup.go", `"keep"`, `"retain"`, "arcus-agent backup --keep is gone"},
		{"cmd/arcus-agent/main.go", "arcus-agent restore", "arcus-agent recover", "arcus-agent restore is gone"},
	},
	"plugin commands": {
		{"cmd/kubectl-arcus/main.go", "p.locateCommand(), ", "", "kubectl-arcus locate is gone"},
		{"cmd/kubectl-arcus/cleanup.go", `"keep-znodes"`, `"offline"`, "kubectl-arcus cleanup --keep-znodes is gone"},
		{"cmd/kubectl-arcus/top.go", `"watch", "w"`, `"watch", "f"`, "kubectl-arcus top -w is gone"},
	},
	"variables": {
		{"pkg/options/options.go", `getenv("WATCH_NAMESPACE")`, `getenv("NAMESPACES")`, "variable WATCH_NAMESPACE is gone"},
		{"cmd/arcus-agent/zookeeper.go", "os.Getenv(agentapi.SuperDigestVariable)", `""`, "variable ARCUS_AGENT_SUPER_DIGEST is gone"},
	},
	"metrics": {
		{"pkg/exporter/cache.go", `"memcached_up"`, `"arcus_up"`, "metric memcached_up is gone"},
		{"pkg/telemetry/counters.go", "arcus_migration_keys_total", "arcus_keys_total", "metric arcus_migration_keys_total is gone"},
	},
	"JSON names": {
		{"pkg/agentapi/handover.go", `json:"exposed`, `json:"needsPurge`, "pkg/agentapi.Handover: JSON name exposed is gone"},
		{"cmd/kubectl-arcus/status.go", `json:"inRing"`, `json:"joined"`, "cmd/kubectl-arcus: JSON name inRing is gone"},
	},
	"chart values": {
		{schemaFile, `"digest"`, `"sha"`, "values.image.digest is gone"},
		{chartFolder + "/templates/deployment.yaml", ` "priorityClassName"`, "", "the use of values.priorityClassName is gone"},
		{valuesFile, "  digest:", "  sha:", "the chart does not render with the released values.yaml"},
	},
	"catalog": {
		{catalogFolder + "/v0.1.0.yaml", "2026-12-25", "2026-12-26", "v0.1.0.yaml is not as it was released"},
	},
}

// breakCopy returns a copy of the first release with all of those edits.
func breakCopy(t *testing.T, first *tree) *tree {
	broken := newTree(t, t.TempDir())
	require.NoError(t, os.CopyFS(broken.dir, os.DirFS(first.dir)))
	for _, edits := range deliberateBreaks {
		for _, edit := range edits {
			text := string(read(t, broken.path(edit.file)))
			require.True(t, strings.Contains(text, edit.old), "%s lacks %q", edit.file, edit.old)
			require.NoError(t, os.WriteFile(broken.path(edit.file), []byte(strings.ReplaceAll(text, edit.old, edit.new)), 0o600))
		}
	}
	return broken
}
