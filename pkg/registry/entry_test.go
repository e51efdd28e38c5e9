package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

func TestEntries(t *testing.T) {
	for entry, want := range map[registry.Entry]string{
		"127.0.0.1:1-a-b":        "||127.0.0.1:1|a-b|127.0.0.1:1",
		"g0^M^127.0.0.1:1-a-b^c": "g0|Master|127.0.0.1:1|a-b^c|g0",
		"g1^S^127.0.0.1:1":       "g1|Slave|127.0.0.1:1||g1",
		"g-1^M^127.0.0.1:1-a":    "||g|1^M^127.0.0.1:1-a|g",
	} {
		assert.Equal(t, want, fmt.Sprintf("%s|%s|%s|%s|%s", entry.Group(), entry.Role(), entry.Address(), entry.Host(), entry.Shard()))
	}
}

func TestKeysGoToTheMasterOfTheirGroup(t *testing.T) {
	locator := registry.NewLocator([]registry.Entry{"g0^S^a:1-a", "g0^M^b:1-b", "g1^S^c:1-c"})
	groups, writers := ring.New([]string{"g0", "g1"}), map[string]registry.Entry{"g0": "g0^M^b:1-b"}
	for i := range 100 {
		key := fmt.Sprint("key", i)
		assert.Equal(t, writers[groups.Owner(key)], locator.Writer(key))
	}
}

func FuzzEntry(f *testing.F) {
	f.Add("g0^M^127.0.0.1:11211-host-0")
	f.Fuzz(func(t *testing.T, name string) {
		entry := registry.Entry(name)
		assert.NotContains(t, entry.Address()+entry.Group(), "-")
		assert.True(t, strings.HasPrefix(name, entry.Group()) && strings.HasSuffix(name, entry.Host()))
	})
}
