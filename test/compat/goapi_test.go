//go:build compat

package compat

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// apiFolders hold the released Go API. Apidiff leaves out their internal packages.
var apiFolders = []string{"apis", "controllers", "pkg"}

func goAPI(t *testing.T, earlier, later *tree) (breaks []string) {
	before, err := earlier.exportAPI()
	require.NoError(t, err)
	after, err := later.exportAPI()
	require.NoError(t, err)
	for _, folder := range apiFolders {
		var notes strings.Builder
		command := exec.CommandContext(t.Context(), "apidiff", "-m", "-incompatible", filepath.Join(before, folder), filepath.Join(after, folder))
		command.Stderr = &notes
		report, err := command.Output()
		require.NoError(t, err, notes.String())
		for line := range strings.Lines(string(report)) {
			breaks = append(breaks, strings.TrimSpace(strings.TrimPrefix(line, "- ")))
		}
	}
	return breaks
}
