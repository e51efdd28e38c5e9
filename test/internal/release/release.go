// Package release gives tests the source of the commits that the file RELEASES lists.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Release is one released commit.
type Release struct {
	Version string
	// Dir holds its files. It is shared between runs, so nothing may be written there.
	Dir string
}

// All returns the releases of the checkout in root, oldest first.
func All(t testing.TB, root string) (releases []Release) {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(root, "hack/releases"))
	command.Stderr = os.Stderr
	output, err := command.Output()
	require.NoError(t, err, "hack/releases")
	for line := range strings.Lines(string(output)) {
		version, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		releases = append(releases, Release{version, dir})
	}
	require.NotEmpty(t, releases)
	return releases
}
