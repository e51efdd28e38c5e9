//go:build integration

package integration

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/validation"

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

func TestTheCRDsLeaveRoomInTheAnnotationOfKubectlApply(t *testing.T) {
	t.Parallel()
	for singular := range formInputs {
		text, err := json.Marshal(bundledCRD(t, singular))
		require.NoError(t, err)
		assert.Less(t, len(text), validation.TotalAnnotationSizeLimitB*9/10, "trim more descriptions in hack/packaging")
	}
}
