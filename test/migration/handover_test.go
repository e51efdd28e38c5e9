//go:build integration

package migration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestHandover(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	for name, run := range map[string]func(*scene){
		"copies each type faithfully, or skips it":     copiesFaithfully,
		"notices what leaves the CAS as it is":         noticesQuietChanges,
		"takes turns, and counts outside members in":   takesTurns,
		"outwaits the servers' own scrub":              outwaitsAutoScrub,
		"takes no old value from a former owner":       ignoresFormerOwners,
		"sheds the cold keys that find no room":        shedsColdKeys,
		"falls back when it runs out of time":          fallsBackWhenSlow,
		"falls back when its worker dies":              fallsBackWithoutWorker,
		"falls back beside a server that is too old":   fallsBackBesideOldServer,
		"moves nothing once migration is withdrawn":    stopsWhenWithdrawn,
		"carries on over a new ZooKeeper connection":   outlivesItsConnection,
		"refills a node that has fallen out or died":   refillsAfterAccidents,
		"finishes a switch that a SIGTERM comes after": finishesBeforeLeaving,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(lab.newScene(t))
		})
	}
}

// store sends requests with KEY replaced.
func store(conn *traffic.Conn, key string, requests ...string) {
	for _, request := range requests {
		conn.Must(strings.ReplaceAll(request, "KEY", key))
	}
}

// lifetimeApart returns an item's attributes without its lifetime, and that.
func lifetimeApart(conn *traffic.Conn, key string) (attributes []string, lifetime int) {
	for _, line := range conn.Must("getattr " + key) {
		if _, err := fmt.Sscanf(line, "ATTR expiretime=%d", &lifetime); err != nil {
			attributes = append(attributes, line)
		}
	}
	return attributes, lifetime
}

func copiesFaithfully(s *scene) {
	target, source := s.newNode("-g", "2", "-I", "262144").start(), s.newNode("-g", "2").start()
	s.awaitSettled(target, source)
	many := []string{"sop create KEY 0 0 5000"}
	for i := range 3000 {
		many = append(many, fmt.Sprintf("sop insert KEY 5\r\n%05d", i))
	}
	faithful := map[string][]string{
		"set plain":    {"set KEY 4294967295 1000 3\r\nabc"},
		"set empty":    {"set KEY 0 0 0\r\n"},
		"set sticky":   {"set KEY 0 -1 1\r\nx"},
		"set lasting":  {"set KEY 0 2100000000 1\r\nx"},
		"set large":    {"set KEY 0 0 200000\r\n" + strings.Repeat("x", 200000)},
		"lop trimming": {"lop create KEY 1 1000 10 head_trim", "lop insert KEY -1 5\r\n1 a b", "lop insert KEY -1 0\r\n", "lop insert KEY -1 3\r\nEND"},
		"lop vacant":   {"lop create KEY 1 -1 0"},
		"sop many":     many,
		"mop fields":   {"mop create KEY 3 0 30", "mop insert KEY 0x1 2\r\nm0", "mop insert KEY 7 2\r\nm1"},
		"bop numbers":  {"bop create KEY 4 1000 50 largest_trim", "bop insert KEY 1 0x01 2\r\nb1", "bop insert KEY 18446744073709551615 2\r\nb2"},
		"bop binary":   {"bop create KEY 5 0 9 error", "setattr KEY maxbkeyrange=0x7F00", "bop insert KEY 0x0102 0xAB 1\r\nh", "bop insert KEY 0x0103 1\r\ni"},
	}
	faithful["set "+strings.Repeat("long", 3900)] = []string{"set KEY 0 0 1\r\nx"}
	unfaithful := map[string][]string{
		"bop trimmed":    {"bop create KEY 0 0 1", "bop insert KEY 1 1\r\na", "bop insert KEY 2 1\r\nb"},
		"lop unreadable": {"lop create KEY 0 0 0 unreadable"},
		"set oversized":  {"set KEY 0 0 300000\r\n" + strings.Repeat("x", 300000)},
	}
	from, to := traffic.Connect(s, source.address()), traffic.Connect(s, target.address())
	type snapshot struct {
		content, attributes []string
		lifetime            int
	}
	read := func(conn *traffic.Conn, name string) (got snapshot) {
		kind, key, _ := strings.Cut(name, " ")
		var err error
		got.content, err = conn.Content(kind, ownedBy(source, key, target))
		require.NoError(s, err)
		got.attributes, got.lifetime = lifetimeApart(conn, ownedBy(source, key, target))
		return got
	}
	originals := map[string]snapshot{}
	for _, items := range []map[string][]string{faithful, unfaithful} {
		for name, requests := range items {
			store(from, ownedBy(source, name[4:], target), requests...)
			originals[name] = read(from, name)
		}
	}

	source.terminate()
	outcome := s.awaitHandedOver(target)
	for name := range faithful {
		want, got := originals[name], read(to, name)
		assert.Equal(s, []any{want.content, want.attributes}, []any{got.content, got.attributes}, name)
		assert.LessOrEqual(s, got.lifetime, want.lifetime, name)
		assert.InDelta(s, want.lifetime, got.lifetime, min(300, max(0, float64(want.lifetime))), name)
	}
	for name := range unfaithful {
		reply, err := to.Ask("getattr " + ownedBy(source, name[4:], target))
		require.NoError(s, err)
		assert.Equal(s, []string{"NOT_FOUND"}, reply, name)
	}
	assert.EqualValues(s, []int{len(faithful), len(unfaithful), 0}, []int{int(outcome.Moved.Keys), int(outcome.Skipped.Keys), int(outcome.Invalidated.Keys)})
	assert.Greater(s, outcome.Moved.Bytes, int64(215000))
	assert.Greater(s, outcome.Skipped.Bytes, int64(300000))
}

// ownedBy returns a key that starts with prefix, and that owner owns in the ring with the others.
func ownedBy(owner *node, prefix string, others ...*node) string {
	addresses := []string{owner.address()}
	for _, other := range others {
		addresses = append(addresses, other.address())
	}
	owners := ring.New(addresses)
	for i := 0; ; i++ {
		if key := fmt.Sprint(prefix, i); owners.Owner(key) == owner.address() {
			return key
		}
	}
}

func has(conn *traffic.Conn, key string) bool {
	reply, _ := conn.Ask("getattr " + key)
	return len(reply) > 1
}

func noticesQuietChanges(s *scene) {
	source, joiner := s.ringOf(1)[0], s.newNode().mark("hold-after-Copying").mark("hold-after-CatchingUp").mark("hold-after-Verifying")
	from, key := traffic.Connect(s, source.address()), func(name string) string { return ownedBy(joiner, name, source) }
	for _, name := range []string{"early", "touched", "late", "still"} {
		store(from, key(name), "set KEY 0 0 1\r\nx")
	}
	store(from, key("list"), "lop create KEY 0 0 0")
	joiner.start().awaitHeld("after-Copying")
	assert.Len(s, s.znodes.List(s, s.list()), 1, "clients do not see the joiner yet")
	rig.Await(s, func(c *assert.CollectT) { assert.EqualValues(c, 5, joiner.status(c).Handover.Moved.Keys) })
	store(from, key("early"), "touch KEY 1000")
	joiner.resume("after-Copying")

	joiner.awaitHeld("after-CatchingUp")
	store(from, key("touched"), "touch KEY 1000")
	store(from, key("list"), "setattr KEY expiretime=1000")
	joiner.resume("after-CatchingUp")

	joiner.awaitHeld("after-Verifying")
	store(from, key("late"), "set KEY 0 0 1\r\ny") // From a client that has yet to hear of the switch.
	joiner.resume("after-Verifying")

	assert.EqualValues(s, 4, s.awaitHandedOver(source, joiner).Invalidated.Keys)
	to := traffic.Connect(s, joiner.address())
	for name, kept := range map[string]bool{"early": true, "still": true, "touched": false, "list": false, "late": false} {
		assert.Equal(s, kept, has(to, key(name)), name)
		assert.False(s, has(from, key(name)), "the source is purged")
	}
	_, lifetime := lifetimeApart(to, key("early"))
	assert.InDelta(s, 850, lifetime, 150)
	assert.Equal(s, []string{"migration", "purges"}, s.znodes.List(s, s.claim()))
}

func takesTurns(s *scene) {
	nodes := append(s.ringOf(1), s.newNode().startBare())
	s.awaitSettled(nodes...)
	values := s.cluster.Load(20000, 100)
	nodes = append(nodes, s.newNode().start(), s.newNode().start(), s.newNode().start())
	assert.Len(s, s.awaitSettled(nodes...), 3)
	assert.Equal(s, 1.0, values.Kept())

	for _, leaver := range nodes[2:] {
		leaver.terminate()
	}
	assert.Len(s, s.awaitSettled(nodes[:2]...), 3)
	assert.Equal(s, 1.0, values.Kept())
}

func outwaitsAutoScrub(s *scene) {
	s.args = []string{"-o", "10"}
	stayer := s.ringOf(1)[0]
	values := s.cluster.Load(2000, 100)
	leaver := s.newNode().start()
	s.awaitHandedOver(stayer, leaver)
	// The copying takes long enough for the scrub of that join to fall into it.
	s.setMigration(agentapi.Migration{TimeLimitSeconds: 600, BytesPerSecond: 10 << 10})
	leaver.terminate()
	s.awaitHandedOver(stayer)
	assert.Equal(s, 1.0, values.Kept())
}

func ignoresFormerOwners(s *scene) {
	nodes, joiner := s.ringOf(2), s.newNode()
	key := ownedBy(joiner, "moving", nodes...)
	former := nodes[0]
	if ring.New([]string{nodes[0].address(), nodes[1].address()}).Owner(key) == former.address() {
		former = nodes[1]
	}
	store(traffic.Connect(s, former.address()), key, "set KEY 0 0 3\r\nold")
	assert.Zero(s, s.awaitHandedOver(append(nodes, joiner.start())...).Moved.Keys)
}

func shedsColdKeys(s *scene) {
	nodes := s.ringOf(2)
	// Each node is left with what it took last.
	const keys, size = 40000, 1000
	conns := []*traffic.Conn{traffic.Connect(s, nodes[0].address()), traffic.Connect(s, nodes[1].address())}
	owners := ring.New([]string{nodes[0].address(), nodes[1].address()})
	connOf := func(key string) *traffic.Conn { return conns[map[string]int{nodes[1].address(): 1}[owners.Owner(key)]] }
	for i := range keys {
		key := fmt.Sprint("key", i)
		require.NoError(s, connOf(key).Send(fmt.Sprintf("set %s 0 0 %d noreply\r\n%s\r\n", key, size, strings.Repeat("x", size))))
	}
	conns[0].Must("version")
	conns[1].Must("version")

	nodes[1].terminate()
	outcome := s.awaitHandedOver(nodes[0])
	assert.InEpsilon(s, outcome.Moved.Keys, outcome.Skipped.Keys, 0.3)
	for i := keys - 8000; i < keys; i++ {
		require.True(s, has(conns[0], fmt.Sprint("key", i)), "key%d is among the warmest of either node", i)
	}
}

// assertFallsBack joins and then leaves with a node whose hand-overs fail.
func assertFallsBack(s *scene, peers []*node, mover *node, words string) {
	values, checker := s.cluster.Load(5000, 100), s.cluster.Check(500)
	mover.start()
	for _, ring := range [][]*node{append(peers, mover), peers} {
		var outcomes []agentapi.Handover
		rig.Await(s, func(c *assert.CollectT) {
			outcomes = append(outcomes, s.awaitSettled(ring...)...)
			require.NotEmpty(c, outcomes)
		})
		assert.Contains(s, outcomes[0].Failure, words)
		wrong, _ := checker.Audit()
		assert.Empty(s, wrong)
		assert.InDelta(s, 0.6, values.Kept(), 0.3)
		if len(ring) > len(peers) {
			values = s.cluster.Load(5000, 100)
			mover.terminate()
		}
	}
}

func fallsBackWhenSlow(s *scene) {
	s.setMigration(agentapi.Migration{TimeLimitSeconds: 5, BytesPerSecond: 10 << 10})
	assertFallsBack(s, s.ringOf(2), s.newNode(), "the time limit of 5s ran out")
}

func fallsBackWithoutWorker(s *scene) {
	assertFallsBack(s, s.ringOf(2), s.newNode().mark("crash-Verifying"), "at the step Verifying: the worker ended with signal: killed")
}

func fallsBackBesideOldServer(s *scene) {
	recent, old := s.ringOf(1)[0], s.oldNode()
	s.cluster.Load(100, 10)
	assert.Empty(s, s.awaitSettled(recent, old.start()), "it joins plainly")
	assert.True(s, old.status(s).TooOldToMigrate)
	assert.False(s, recent.status(s).TooOldToMigrate)
	s.cluster.Load(100, 10)

	outcomes := s.awaitSettled(recent, old, s.newNode().start())
	require.Len(s, outcomes, 1)
	assert.Contains(s, outcomes[0].Failure, old.address()+`: the server has no "scan key"`)
}

func stopsWhenWithdrawn(s *scene) {
	st := s.holdAt(agentapi.Leave, "after-Copying")
	s.znodes.Remove(s, s.claim()+"/migration")
	st.mover.awaitEnd()
	outcomes := s.awaitSettled(st.peers...)
	require.Len(s, outcomes, 1)
	assert.Contains(s, outcomes[0].Failure, "migration was switched off")
	wrong, _ := st.checker.Audit()
	assert.Empty(s, wrong)

	st.peers[0].terminate()
	assert.Empty(s, s.awaitSettled(st.peers[1]))
}

func outlivesItsConnection(s *scene) {
	source := s.ringOf(1)[0]
	values := s.cluster.Load(2000, 100)
	joiner, proxy := s.viaProxy()
	joiner.mark("hold-after-Copying").start().awaitHeld("after-Copying")
	session := s.znodes.Stat(s, s.claim()+"/lock").EphemeralOwner
	proxy.Cut(false)
	rig.Await(s, func(c *assert.CollectT) {
		assert.NotEqual(c, session, s.znodes.Stat(c, s.claim()+"/lock").EphemeralOwner)
	})
	joiner.resume("after-Copying")
	s.awaitHandedOver(source, joiner)
	assert.Equal(s, 1.0, values.Kept())
}

func refillsAfterAccidents(s *scene) {
	nodes := s.ringOf(2)
	s.cluster.Load(100, 10)
	victim := nodes[1]
	for _, accident := range []func(){victim.killServer, func() { s.znodes.Remove(s, s.list()+"/"+victim.address()+"-localhost") }} {
		victim.mark("hold-before-Copying")
		accident()
		rig.Await(s, func(c *assert.CollectT) {
			handover := victim.status(c).Handover
			require.NotNil(c, handover)
			assert.Equal(c, agentapi.Copying, handover.Step)
		})
		values := s.cluster.Load(2000, 100)
		victim.resume("before-Copying")
		s.awaitHandedOver(nodes...)
		assert.Equal(s, 1.0, values.Kept())
	}
}

func finishesBeforeLeaving(s *scene) {
	st := s.holdAt(agentapi.Join, "before-Verifying")
	st.mover.terminate()
	st.mover.resume("before-Verifying")
	st.mover.awaitEnd()
	assert.Len(s, s.awaitSettled(st.peers...), 2)
	wrong, kept := st.checker.Audit()
	assert.Empty(s, wrong)
	assert.Equal(s, 1.0, kept)
}
