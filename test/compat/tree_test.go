//go:build compat

package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// tree is the source of one version. What has to be built from it is built once, when a check first asks.
type tree struct {
	dir string
	// Both return the folder that holds their results.
	buildPrograms, exportAPI func() (string, error)
}

func newTree(t *testing.T, dir string) *tree {
	built, tr := t.TempDir(), &tree{dir: dir}
	tr.buildPrograms = sync.OnceValues(func() (string, error) {
		return built, tr.run(t, "go", "build", "-o", built, ".", "./cmd/...")
	})
	tr.exportAPI = sync.OnceValues(func() (string, error) {
		for _, folder := range apiFolders {
			if err := tr.run(t, "apidiff", "-m", "-w", filepath.Join(built, folder), "./"+folder); err != nil {
				return "", err
			}
		}
		return built, nil
	})
	return tr
}

func (tr *tree) run(t *testing.T, program string, args ...string) error {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = tr.dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s in %s: %w\n%s", command, tr.dir, err, output)
	}
	return nil
}

func (tr *tree) path(name string) string { return filepath.Join(tr.dir, name) }

// files returns the paths that match a pattern, of which there has to be one.
func (tr *tree) files(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(tr.path(pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func readYAML[T any](t *testing.T, path string) (document T) {
	require.NoError(t, yaml.Unmarshal(read(t, path), &document), path)
	return document
}
