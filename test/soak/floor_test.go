package soak

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// course is what a round did, as far as it can cost keys.
type course struct {
	migration, updated bool
	// troubled is true if a cache node or ZooKeeper was struck, on which a hand-over may give up.
	troubled bool
	// memberCutOff is true if a ZooKeeper member was. A node that is sent to it twice in a row rightly loses a short session.
	memberCutOff bool
	// before and after hold the session of each address in the ring.
	before, after map[string]int64
	// struck are the addresses of the cache nodes that were.
	struck []string
}

// mustKeep returns the test for a key that the round had no reason to lose. Those keys are the floor.
func (c course) mustKeep() func(key string) bool {
	if handedOver := c.migration && !c.troubled; handedOver || c.updated {
		return func(string) bool { return handedOver }
	}
	// A key whose owner wins against every node that was ever there has never moved.
	everyone := slices.Concat(slices.Collect(maps.Keys(c.before)), slices.Collect(maps.Keys(c.after)), c.struck)
	owners := ring.New(slices.Compact(slices.Sorted(slices.Values(everyone))))
	return func(key string) bool {
		owner := owners.Owner(key)
		first, last := c.before[owner], c.after[owner]
		return first != 0 && last != 0 && !slices.Contains(c.struck, owner) && (first == last || !c.memberCutOff)
	}
}

func TestTheFloorFollowsFromWhatARoundDid(t *testing.T) {
	two, three := map[string]int64{"a": 1, "b": 2}, map[string]int64{"a": 1, "b": 2, "c": 3}
	rejoined := map[string]int64{"a": 1, "b": 9}
	for name, test := range map[string]struct {
		course
		floor float64
	}{
		"ZooKeeper is struck":          {course{troubled: true, before: two, after: two}, 1},
		"and a node loses its session": {course{troubled: true, before: two, after: rejoined}, 1},
		"which only a cut-off excuses": {course{troubled: true, memberCutOff: true, before: two, after: rejoined}, 0.5},
		"a node is struck":             {course{migration: true, troubled: true, before: three, after: three, struck: []string{"b"}}, 0.67},
		"a node joins":                 {course{before: two, after: three}, 0.67},
		"a node leaves":                {course{before: three, after: two}, 0.67},
		"a joiner is replaced":         {course{troubled: true, before: two, after: three, struck: []string{"d"}}, 0.5},
		"a node leaves with migration": {course{migration: true, before: three, after: two}, 1},
		"an update with migration":     {course{migration: true, updated: true, before: two, after: rejoined}, 1},
		"an update without":            {course{updated: true, before: two, after: rejoined}, 0},
	} {
		const keys = 2000
		mustKeep, floor := test.mustKeep(), 0.0
		for i := range keys {
			if mustKeep(fmt.Sprint(i)) {
				floor += 1.0 / keys
			}
		}
		assert.InDelta(t, test.floor, floor, 0.08, name)
	}
}
