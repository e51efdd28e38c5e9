//go:build integration

// Package replication runs groups of real agents in front of servers, with ZooKeeper, on loopback. A test can kill or freeze
// any process there, and cut any link.
package replication

import (
	"fmt"
	"os"
	"testing"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// lab is what all tests share.
type lab struct {
	agent     string
	server    []string
	zookeeper *rig.ZooKeeper
}

func TestMain(m *testing.M) { rig.Main(m) }

var sharedLab = rig.Shared(func(t testing.TB) *lab {
	return &lab{agent: rig.Build(t, "cmd/arcus-agent"), server: rig.ArcusCommand(t), zookeeper: rig.StartZooKeeper(t)}
})

// unfencedAgent returns one that ignores its leases, and which group owns a key.
var unfencedAgent = rig.Shared(func(t testing.TB) string { return rig.Build(t, "cmd/arcus-agent", "-tags", "unfenced") })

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
