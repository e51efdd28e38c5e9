//go:build integration

package integration

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/kube"
)

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// manifestsIn returns a YAML file, or the blocks of a page that are meant to be applied.
func manifestsIn(name, text string) (manifests []string) {
	if path.Ext(name) == ".yaml" {
		return []string{text}
	}
	for _, block := range yamlBlock.FindAllStringSubmatch(text, -1) {
		if strings.HasPrefix(block[1], "apiVersion:") {
			manifests = append(manifests, block[1])
		}
	}
	return manifests
}

// applyEveryManifest is a real apply, with strict validation, under the restricted Pod Security level. OLM's kinds are left
// to test/install.
func applyEveryManifest(t *testing.T) {
	repository, applied := os.DirFS("../.."), 0
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/*.yaml", "examples/hello/*.yaml", "examples/monitoring/*.yaml", "config/samples/arcus*"} {
		names, err := fs.Glob(repository, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(repository, name)
			require.NoError(t, err)
			for _, manifest := range manifestsIn(name, string(text)) {
				namespace := kube.NewNamespace(t, admin)
				output, err := namespace.TryKubectl(strings.ReplaceAll(manifest, "arcus-system", namespace.ID), "apply", "--warnings-as-errors", "-f", "-")
				assert.NoError(t, err, "%s: %s", name, output)
				applied++
			}
		}
	}
	assert.Greater(t, applied, 20)
}
