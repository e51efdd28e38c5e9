//go:build integration

package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/internal/manual"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

// applyEveryManifest is a real apply, with strict validation, under the restricted Pod Security level. OLM's kinds are left
// to test/install.
func applyEveryManifest(t *testing.T) {
	var applied int
	for _, snippet := range manual.Snippets(t, "../..") {
		if !snippet.IsManifest() {
			continue
		}
		namespace := kube.NewNamespace(t, admin)
		output, err := namespace.TryKubectl(strings.ReplaceAll(snippet.Text, "arcus-system", namespace.ID), "apply", "--warnings-as-errors", "-f", "-")
		assert.NoError(t, err, "%s: %s", snippet.File, output)
		applied++
	}
	assert.Greater(t, applied, 20)
}
