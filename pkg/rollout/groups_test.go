package rollout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// groups reads one word a group and one letter a seat: m master, s slave, y syncing slave, r between two roles,
// f failing, t terminating, _ missing, u unlisted while it is filled, l a leaving master. Capitals are outdated.
func groups(words string) (result []Group) {
	for number, word := range strings.Fields(words) {
		g := Group{Number: int32(number), Seats: Seats{0, int32(len(word))}}
		for seat, letter := range word {
			kind := letter | 0x20
			g.Members = append(g.Members, Replica{
				Member: Member{
					Ordinal: int32(10*number + seat), Exists: letter != '_', Outdated: letter != '_' && kind != letter,
					Serving: kind == 'm' || kind == 's', Failing: kind == 'f', Terminating: kind == 't' || kind == 'l',
				},
				Seat: int32(seat), Live: strings.ContainsRune("msyrl", kind),
				Role: map[rune]agentapi.Role{'m': agentapi.Master, 'l': agentapi.Master, 's': agentapi.Slave, 'y': agentapi.Slave}[kind],
			})
		}
		result = append(result, g)
	}
	return result
}

func TestNextReplicaRestart(t *testing.T) {
	const none = int32(-1)
	for words, want := range map[string]int32{
		"ms ms": none, "MS MS": 11, "MS SM": 10, "MS Ms": 10, "MS sm": 1,
		"MS My": none, "MS M_": none, "Mf MS": none, "MS Mt": none, "MS MM": none, "MS SS": none, "MS MS MS": none,
		"MF MS": 1, "MY ms": 1, "fY ms": none, "_R ms": none, "FF ms": 0,
		"MU MS": 1, "Mu MS": none, "lU ms": none, "lF ms": 1, "lUs": 1,
	} {
		got := none
		if member, ok := NextReplicaRestart(groups(words), Layout{2, 2}); ok {
			got = member.Ordinal
		}
		assert.Equal(t, want, got, words)
	}
}

func TestNextSeats(t *testing.T) {
	for _, test := range []struct {
		name, groups string
		wanted       Layout
		next         string
	}{
		{"adds slaves only to a master", "m _ f", Layout{3, 2}, "[{0 2} {0 1} {0 1}]"},
		{"keeps the seats of a dead group", "ff", Layout{1, 2}, "[{0 2}]"},
		{"removes the last group's slaves first", "ms ms sm", Layout{1, 2}, "[{0 2} {0 2} {1 1}]"},
		{"then its master", "ms m_", Layout{1, 2}, "[{0 2} {0 0}]"},
		{"stops all groups together", "ms sms ff", Layout{0, 2}, "[{0 1} {1 1} {0 0}]"},
		{"shrinks one group at a time", "mss ssm", Layout{2, 2}, "[{0 3} {0 2}]"},
		{"keeps a seat that may hold the last copy", "yfm msf", Layout{2, 2}, "[{0 3} {0 2}]"},
	} {
		assert.Equal(t, test.next, fmt.Sprint(NextSeats(groups(test.groups), test.wanted)), test.name)
	}
}

// world plays Kubernetes and the servers at a random pace. A member that is Serving or the master holds the data.
type world struct {
	groups []Group
	wanted Layout
	broken bool
	random *rand.Rand
}

func (w *world) changeSpec(last bool) {
	w.wanted = Layout{w.random.Int32N(4), 2 + w.random.Int32N(2)}
	if last || w.random.IntN(2) == 0 {
		w.broken = !last && w.random.IntN(3) == 0
		for _, g := range w.groups {
			for i := range g.Members {
				g.Members[i].Outdated = g.Members[i].Exists
			}
		}
	}
}

func (w *world) advance(g *Group, r *Replica, faulty bool) {
	_, led := g.Master()
	switch luck := w.random.IntN(40); {
	case faulty && luck == 0:
		r.Live, r.Role, r.Serving = false, "", false
	case faulty && luck == 1:
		r.Role, r.Serving = "", false // It is between two roles.
	case w.random.IntN(3) > 0:
	case r.Terminating:
		*r = Replica{Seat: r.Seat}
	case !g.Seats.has(r.Seat):
		r.Terminating, r.Serving = r.Exists, false
	case !r.Exists:
		r.Exists, r.Failing = true, w.broken
	case r.Failing:
	case !led:
		r.Live, r.Role = true, agentapi.Master
	case r.Role == "":
		r.Live, r.Role = true, agentapi.Slave
	default:
		r.Serving = true
	}
}

// tidy keeps what a controller would observe: the groups and seats that are wanted or have something in them.
func (w *world) tidy() {
	var kept []Group
	for number := range int32(4) {
		g := Group{Number: number}
		if i := slices.IndexFunc(w.groups, func(g Group) bool { return g.Number == number }); i >= 0 {
			g = w.groups[i]
		}
		g.Members = slices.DeleteFunc(g.Members, func(r Replica) bool { return !r.Exists })
		for seat := range int32(3) {
			if g.Seats.has(seat) && !slices.ContainsFunc(g.Members, func(r Replica) bool { return r.Seat == seat }) {
				g.Members = append(g.Members, Replica{Seat: seat})
			}
		}
		slices.SortFunc(g.Members, func(a, b Replica) int { return int(a.Seat - b.Seat) })
		for i := range g.Members {
			g.Members[i].Ordinal = 10*number + g.Members[i].Seat
		}
		if number < w.wanted.Groups || len(g.Members) > 0 {
			kept = append(kept, g)
		}
	}
	w.groups = kept
}

// operate is one pass of a controller. It returns how many live members of wanted groups it took away.
func (w *world) operate(t *testing.T) (taken int) {
	take := func(g Group, r Replica) {
		if !r.Live || r.Terminating || g.Number >= w.wanted.Groups {
			return
		}
		taken++
		require.True(t, slices.ContainsFunc(g.Members, func(other Replica) bool {
			return other.Seat != r.Seat && other.Serving && !other.Terminating && g.Seats.has(other.Seat)
		}), "seat %d is the last copy in %+v", r.Seat, g)
	}
	for i, seats := range NextSeats(w.groups, w.wanted) {
		g := &w.groups[i]
		before := g.Seats
		g.Seats = seats
		for _, r := range g.Members {
			if before.has(r.Seat) && !seats.has(r.Seat) {
				take(*g, r)
			}
		}
	}
	w.tidy()
	if r, ok := NextReplicaRestart(w.groups, w.wanted); ok {
		g := w.groups[r.Ordinal/10]
		take(g, r)
		if r.Role == agentapi.Master {
			require.False(t, slices.ContainsFunc(g.Members, func(s Replica) bool { return s.Outdated && s.Seat != r.Seat }), "slaves go first")
		}
		member := &g.Members[slices.Index(g.Members, r)]
		member.Terminating, member.Serving = true, false
	}
	return taken
}

func TestRandomHistoriesNeverTakeAGroupsLastLiveMember(t *testing.T) {
	var taken int
	for seed := range uint64(300) {
		w := &world{random: rand.New(rand.NewPCG(seed, 1))}
		for step := range 1200 {
			if step <= 600 && step%60 == 0 {
				w.changeSpec(step == 600)
			}
			for i := range w.groups {
				for j := range w.groups[i].Members {
					w.advance(&w.groups[i], &w.groups[i].Members[j], step < 650)
				}
			}
			w.tidy()
			taken += w.operate(t)
		}
		require.Len(t, w.groups, int(w.wanted.Groups), "seed %d", seed)
		for _, g := range w.groups {
			require.Len(t, g.Members, int(w.wanted.GroupSize), "seed %d", seed)
			require.True(t, g.whole() && !slices.ContainsFunc(g.Members, func(r Replica) bool { return r.Outdated }), "seed %d: %+v", seed, g)
		}
	}
	assert.Greater(t, taken, 1000, "the histories must put the rule to the test")
}
