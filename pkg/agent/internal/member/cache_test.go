package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
)

func TestOnlyLivingMastersOfOurGroupsCount(t *testing.T) {
	cache := parseCache(roster.Shared{}, []string{
		"g0^M^127.0.0.2:11211-a", "g0^S^127.0.0.3:11211-b", "g1^M^127.1.0.2:1-vacant", "g02^M^127.0.0.4:11211-c", "other^M^127.0.0.5:11211-d",
	})
	assert.Equal(t, map[int32]string{0: "127.0.0.2:11211"}, cache.Masters)
}

func FuzzParseCache(f *testing.F) {
	f.Add([]byte(`{"groups":3,"nodesPerGroup":2}`), []byte(`{"epoch":2,"from":3,"to":4}`), "g0^M^127.0.0.2:11211-a")
	f.Add([]byte(`{"groups":2000000000}`), []byte(`{"epoch":2,"from":3,"to":-4}`), "^")
	f.Fuzz(func(t *testing.T, layout, ownership []byte, entry string) {
		cache := parseCache(roster.Shared{Layout: layout, Ownership: ownership}, []string{entry})
		for _, groups := range []int32{cache.Layout.Groups, cache.Ownership.From, cache.Ownership.To} {
			require.True(t, groups >= 0 && groups <= maxGroups, "a ring of %d groups", groups)
		}
		require.Equal(t, cache.Ownership.From == 0, cache.Ownership.To == 0)
	})
}
