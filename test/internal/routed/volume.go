package routed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Volume is a mounted Secret.
type Volume struct {
	t   testing.TB
	dir string
}

// NewVolume returns an empty one.
func NewVolume(t testing.TB) Volume { return Volume{t, t.TempDir()} }

// File returns the path of a key.
func (v Volume) File(name string) string { return filepath.Join(v.dir, name) }

// Write replaces all files at once, as the kubelet does: each is a link through "..data", which is swapped.
func (v Volume) Write(files map[string][]byte) {
	v.t.Helper()
	former, _ := os.Readlink(v.File("..data"))
	next, err := os.MkdirTemp(v.dir, "..version")
	require.NoError(v.t, err)
	for name, content := range files {
		require.NoError(v.t, os.WriteFile(filepath.Join(next, name), content, 0o600))
		if _, err := os.Lstat(v.File(name)); err != nil {
			require.NoError(v.t, os.Symlink(filepath.Join("..data", name), v.File(name)))
		}
	}
	require.NoError(v.t, os.Symlink(next, v.File("..next")))
	require.NoError(v.t, os.Rename(v.File("..next"), v.File("..data")))
	require.NoError(v.t, os.RemoveAll(former))
}
