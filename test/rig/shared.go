package rig

import (
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var suite struct {
	sync.Mutex
	cleanups []func()
}

// Main is the TestMain of a package that uses Shared.
func Main(m *testing.M) {
	m.Run()
	for _, cleanup := range slices.Backward(suite.cleanups) {
		cleanup()
	}
}

// Shared sets something up for the first test that asks. Its files and processes stay until Main ends.
func Shared[T any](setUp func(testing.TB) T) func(testing.TB) T {
	var once sync.Once
	var value *T
	return func(t testing.TB) T {
		t.Helper()
		once.Do(func() {
			made := setUp(outlasting{t})
			value = &made
		})
		require.NotNil(t, value, "another test has failed to set up what this one shares")
		return *value
	}
}

type outlasting struct{ testing.TB }

func (outlasting) Cleanup(cleanup func()) {
	suite.Lock()
	defer suite.Unlock()
	suite.cleanups = append(suite.cleanups, cleanup)
}

func (o outlasting) TempDir() string { return ShortTempDir(o) }

// ShortTempDir leaves out the test's name, because the path of a Unix socket has room for only 107 bytes.
func ShortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "arcus")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
