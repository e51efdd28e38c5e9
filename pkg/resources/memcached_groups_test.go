package resources

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGroupObjects(t *testing.T) {
	m := memcached(t, "memcached-replicated")
	before := m.Cache.DeepCopy()
	assertGolden(t, "memcached-replicated", m.GroupSet(12, 0, 3), m.GroupBudget(12), m.NetworkPolicy())
	assert.Equal(t, before, m.Cache, "building must not change the spec")
}

func TestWhatRestartsAGroup(t *testing.T) {
	m := memcached(t, "memcached-replicated")
	base := m.restartHash()
	m.Cache.Spec.Replication.NodesPerGroup, m.Cache.Spec.Replication.SyncSeconds = 2, 1
	assert.Equal(t, base, m.restartHash())
	m.ReplicationSettings = []byte("changed")
	assert.NotEqual(t, base, m.restartHash())
}

func TestPodNamesOfGroups(t *testing.T) {
	w := memcached(t, "memcached-replicated").Workload
	ordinal, ok := w.Ordinal("test-arcus-mc-g12-2")
	assert.True(t, ok)
	assert.Equal(t, w.OrdinalAt(12, 2), ordinal)
	for _, name := range []string{"", "-", "7", "test-arcus-mc-0", "test-arcus-mc-g0-3", "test-arcus-mc-g-1-0", "test-arcus-mc-g01-0", "other-arcus-mc-g0-0"} {
		_, ok := w.Ordinal(name)
		assert.False(t, ok, name)
	}
}

func TestEngineOptionsAreMerged(t *testing.T) {
	for given, want := range map[string]string{
		"-v":               "-v -e new",
		"-e a=1 -v":        "-e a=1;new -v",
		"-e a=1 -veb=2;":   "-e a=1 -veb=2;new",
		"--ensemble -E so": "--ensemble -E so -e new",
	} {
		assert.Equal(t, want, strings.Join(withEngineOption(strings.Fields(given), "new"), " "))
	}
}
