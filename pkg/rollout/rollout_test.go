package rollout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// members reads one letter a member: s serving, w waiting, f failing, t terminating, _ missing. Capitals are outdated.
func members(letters string) []Member {
	result := make([]Member, len(letters))
	for i, letter := range letters {
		kind := letter | 0x20
		result[i] = Member{
			Ordinal: int32(i), Exists: letter != '_', Outdated: letter != '_' && kind != letter,
			Serving: kind == 's', Failing: kind == 'f', Terminating: kind == 't',
		}
	}
	return result
}

func TestNextSize(t *testing.T) {
	for _, test := range []struct {
		name, members      string
		size, wanted, next int32
	}{
		{"grows at once", "sfw", 3, 9, 9},
		{"goes to zero at once", "sss", 3, 0, 0},
		{"shrinks by one", "sssss", 5, 2, 4},
		{"waits until the last leaver is gone", "sssst", 4, 2, 4},
		{"waits until it is even asked to go", "sssss", 4, 2, 4},
		{"waits for a restart to end", "s_sss", 5, 2, 5},
		{"does not wait for what will not come", "sfsss", 5, 2, 4},
		{"drops all that do not serve", "sswf_", 5, 1, 2},
	} {
		assert.Equal(t, test.next, NextSize(members(test.members), test.size, test.wanted), test.name)
	}
}

func TestNextRestart(t *testing.T) {
	const none = int32(-1)
	for letters, want := range map[string]int32{
		"sss": none, "SSS": 2, "SSs": 1, "SST": none, "SS_": none, "SSw": none, "SSf": none,
		"SFS": 1, "fSW": 2, "SSSs": none,
	} {
		got := none
		if member, ok := NextRestart(members(letters), 3); ok {
			got = member.Ordinal
		}
		assert.Equal(t, want, got, letters)
	}
}

// cluster plays the StatefulSet controller and the kubelet, at a random pace.
type cluster struct {
	members      []Member
	size, wanted int32
	broken       bool
}

func (c *cluster) changeSpec(random *rand.Rand, last bool) {
	c.wanted = random.Int32N(7)
	if last || random.IntN(2) == 0 {
		c.broken = !last && random.IntN(3) == 0
		for i := range c.members {
			c.members[i].Outdated = c.members[i].Exists
		}
	}
}

func (c *cluster) advance(random *rand.Rand) {
	for i := range c.members {
		switch m := &c.members[i]; {
		case random.IntN(3) > 0:
		case m.Terminating:
			*m = Member{Ordinal: m.Ordinal}
		case m.Ordinal >= c.size:
			m.Terminating, m.Serving = m.Exists, false
		case !m.Exists:
			m.Exists, m.Failing = true, c.broken
		default:
			m.Serving = !m.Failing
		}
	}
	c.members = slices.DeleteFunc(c.members, func(m Member) bool { return !m.Exists && m.Ordinal >= c.size })
}

func (c *cluster) fillGaps() {
	for ordinal := range c.size {
		if int(ordinal) == len(c.members) || c.members[ordinal].Ordinal != ordinal {
			c.members = slices.Insert(c.members, int(ordinal), Member{Ordinal: ordinal})
		}
	}
}

// operate is one pass of a controller. It returns how many serving members it took away.
func (c *cluster) operate() (disrupted int) {
	next := NextSize(c.members, c.size, c.wanted)
	for _, m := range c.members {
		if m.Serving && m.Ordinal >= next && m.Ordinal < c.size {
			disrupted++
		}
	}
	c.size = next
	c.fillGaps()
	if m, ok := NextRestart(c.members, min(c.size, c.wanted)); ok {
		c.members[m.Ordinal].Terminating, c.members[m.Ordinal].Serving = true, false
		if m.Serving {
			disrupted++
		}
	}
	return disrupted
}

func TestRandomHistoriesDisruptOneAtATimeAndSettle(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := &cluster{}
		for step := range 1500 {
			if step <= 300 && step%30 == 0 {
				c.changeSpec(random, step == 300)
			}
			c.advance(random)

			inMotion := slices.ContainsFunc(c.members, func(m Member) bool {
				return m.Terminating || m.Ordinal >= c.size || !m.Serving && !m.Failing
			})
			disrupted := c.operate()
			if c.wanted > 0 && disrupted > 0 {
				require.Equal(t, 1, disrupted, "seed %d", seed)
				require.False(t, inMotion, "seed %d", seed)
			}
		}
		require.Len(t, c.members, int(c.wanted), "seed %d", seed)
		for _, m := range c.members {
			require.True(t, m.Serving && !m.Outdated, "seed %d", seed)
		}
	}
}
