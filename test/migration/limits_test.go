//go:build integration

package migration

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestHandoverOnABadDay(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	for name, run := range map[string]func(*scene){
		"is a plain change without CAS":                  func(s *scene) { isPlainWithoutCAS(s, "-C") },
		"is a plain change if the engine has no CAS":     func(s *scene) { isPlainWithoutCAS(s, "-e", "use_cas=false") },
		"takes no copy from a peer without CAS":          refusesAPeerWithoutCAS,
		"has a crowded peer purged before it leaves":     purgesACrowdedPeer,
		"rechecks for late clients however long it took": rechecksAfterALongJoin,
		"leaves clients room to write while it is slow":  pinsFewItems,
		"loses no key to a peer with an older ring":      sparesAPeerWithAnOlderRing,
		"writes no copy after it was frozen":             writesNothingAfterAFreeze,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(lab.newScene(t))
		})
	}
}

// overwriteDuringJoin leaves version 1 in whatever copies the joiner makes.
func overwriteDuringJoin(s *scene, source, joiner *node) []agentapi.Handover {
	c := s.newClient("key")
	c.write(1, source)
	joiner.mark("hold-after-CatchingUp").start()
	rig.Await(s, func(c *assert.CollectT) {
		_, notHeld := os.Stat(joiner.dir + "/at-after-CatchingUp")
		assert.True(c, notHeld == nil || joiner.status(c).Phase == agentapi.Joined)
	})
	c.write(2, source)
	joiner.resume("after-CatchingUp")
	outcomes := s.awaitSettled(source, joiner)
	c.assertOnlyNew(source, joiner)
	return outcomes
}

func isPlainWithoutCAS(s *scene, args ...string) {
	s.args = append(s.args, args...)
	source, joiner := s.ringOf(1)[0], s.newNode()
	assert.Empty(s, overwriteDuringJoin(s, source, joiner))
	assert.True(s, source.status(s).NoCAS)
	assert.True(s, joiner.status(s).NoCAS)
}

func refusesAPeerWithoutCAS(s *scene) {
	source, joiner := s.newNode("-C").start(), s.newNode()
	s.awaitSettled(source)
	outcomes := overwriteDuringJoin(s, source, joiner)
	require.Len(s, outcomes, 1)
	assert.Contains(s, outcomes[0].Failure, "no CAS")
	assert.False(s, joiner.status(s).NoCAS)
}

func purgesACrowdedPeer(s *scene) {
	nodes, c := s.ringOf(2), s.newClient("key")
	stayer, leaver := nodes[0], nodes[1]
	c.write(1, nodes...)
	leaver.mark("hold-after-Copying").terminate()
	leaver.awaitHeld("after-Copying")
	stayer.takeAllConnections()
	c.write(2, nodes...)
	leaver.resume("after-Copying")
	leaver.awaitEnd()
	c.assertOnlyNew(stayer)
	assert.NotEmpty(s, s.awaitSettled(stayer)[0].Failure)
}

func rechecksAfterALongJoin(s *scene) {
	s.args = []string{"-o", "10"}
	source, joiner := s.ringOf(1)[0], s.newNode().mark("hold-after-Verifying")
	from, key := traffic.Connect(s, source.address()), ownedBy(joiner, "late", source)
	store(from, key, "set KEY 0 0 3\r\nold")
	joiner.start().awaitHeld("after-Verifying")
	verified := time.Now()
	store(from, key, "set KEY 0 0 3\r\nnew")
	// Three such verifications would not fit before the source's own scrub.
	rig.Await(s, func(c *assert.CollectT) { assert.Greater(c, time.Since(verified), 3*time.Second) })
	joiner.resume("after-Verifying")
	s.awaitHandedOver(source, joiner)
	assert.False(s, has(traffic.Connect(s, joiner.address()), key))
}

// Only the real server refuses to evict an item that it is still sending.
func pinsFewItems(s *scene) {
	nodes := []*node{s.newNode(), s.newNode()}
	for _, n := range nodes {
		n.mark("tuning.json", `{"memlimit": 64, "connections": 100}`).start()
	}
	s.awaitSettled(nodes...)
	conn, value := traffic.Connect(s, nodes[1].address()), strings.Repeat("x", 75<<10)
	fill := func(prefix string) {
		for i := range 1200 {
			reply, err := conn.Ask(fmt.Sprintf("set %s 0 0 %d\r\n%s", ownedBy(nodes[1], fmt.Sprint(prefix, i, "-"), nodes[0]), len(value), value))
			require.NoError(s, err)
			require.Equal(s, []string{"STORED"}, reply)
		}
	}
	fill("before")
	s.setMigration(agentapi.Migration{TimeLimitSeconds: 600, BytesPerSecond: 500 << 10})
	// The writes evict what is left to copy, so the node could be gone before the last of them.
	nodes[1].mark("hold-after-Copying").terminate()
	rig.Await(s, func(c *assert.CollectT) {
		handover := nodes[1].status(c).Handover
		require.NotNil(c, handover)
		assert.Equal(c, agentapi.Copying, handover.Step)
		assert.Positive(c, handover.Percent)
	})
	fill("during")
}

// A server that is cut off would scrub by the ring that it last saw. Its agent is cut off too, so the purge has to wait.
func sparesAPeerWithAnOlderRing(s *scene) {
	blind, link := s.viaProxy()
	nodes := s.ringOf(2)
	s.awaitSettled(append(nodes, blind.start())...)
	values := s.cluster.Load(3000, 10)
	nodes[1].mark("hold-before-Copying").terminate()
	nodes[1].awaitHeld("before-Copying")
	link.Cut(true)
	nodes[1].resume("before-Copying")
	s.awaitHandedOver(blind, nodes[0])

	joiner := s.newNode().start().awaitListed()
	rig.Await(s, func(c *assert.CollectT) {
		status := joiner.status(c)
		assert.True(c, status.Handover == nil || status.Handover.Step == agentapi.Scrubbing)
	})
	assert.True(s, s.purgeIsOwed(s))
	link.Cut(false)
	s.awaitHandedOver(blind, nodes[0], joiner)
	assert.Equal(s, 1.0, values.Kept())
}

func writesNothingAfterAFreeze(s *scene) {
	nodes, c := s.ringOf(2), s.newClient("key")
	stayer, leaver := nodes[0], nodes[1]
	c.write(1, nodes...)
	leaver.mark("hold-before-Copying").mark("hold-after-Copying").terminate()
	leaver.awaitHeld("before-Copying")
	require.NoError(s, leaver.process.Process.Signal(syscall.SIGSTOP))
	s.znodes.Remove(s, s.list()+"/"+leaver.address()+"-localhost")
	s.awaitSettled(stayer)
	c.write(2, stayer)

	leaver.resume("before-Copying")
	leaver.awaitHeld("after-Copying")
	assert.Equal(s, map[string]int{"2": versionedKeys}, c.read(stayer))
}
