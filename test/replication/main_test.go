//go:build integration

// Package replication runs groups of real agents in front of servers, with ZooKeeper, on loopback. A test can kill or freeze
// any process there, and cut any link.
package replication

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// lab is what all tests share.
type lab struct {
	agent     string
	server    []string
	zookeeper *rig.ZooKeeper
}

var shared struct {
	once     sync.Once
	lab      *lab
	cleanups []func()

	unfencedOnce sync.Once
	unfenced     string
}

func TestMain(m *testing.M) {
	m.Run()
	for _, cleanup := range slices.Backward(shared.cleanups) {
		cleanup()
	}
}

// sharedLab sets the lab up for the first test that asks.
func sharedLab(t testing.TB) *lab {
	shared.once.Do(func() {
		suite := outlasting{t}
		shared.lab = &lab{agent: rig.Build(suite, "cmd/arcus-agent"), server: rig.ArcusCommand(suite), zookeeper: rig.StartZooKeeper(suite)}
	})
	require.NotNil(t, shared.lab, "another test has failed to set up the lab")
	return shared.lab
}

// unfencedAgent returns one that ignores its leases, and which group owns a key.
func unfencedAgent(t testing.TB) string {
	sharedLab(t) // Only one may add to the cleanups at a time.
	shared.unfencedOnce.Do(func() { shared.unfenced = rig.Build(outlasting{t}, "cmd/arcus-agent", "-tags", "unfenced") })
	require.NotEmpty(t, shared.unfenced, "another test has failed to build the agent")
	return shared.unfenced
}

// outlasting is a test whose files and processes stay until the suite ends.
type outlasting struct{ testing.TB }

func (outlasting) Cleanup(cleanup func()) { shared.cleanups = append(shared.cleanups, cleanup) }

func (o outlasting) TempDir() string { return shortTempDir(o) }

// shortTempDir leaves out the test's name, because the path of a Unix socket has room for only 107 bytes.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "arcus")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func onRealServer() bool { return os.Getenv("ARCUS_HOME") != "" }

// forEachSize runs a test for groups of two and of three, side by side.
func forEachSize(t *testing.T, test func(t *testing.T, size int)) {
	t.Parallel()
	for _, size := range []int{2, 3} {
		t.Run(fmt.Sprint(size, " members"), func(t *testing.T) {
			t.Parallel()
			test(t, size)
		})
	}
}
