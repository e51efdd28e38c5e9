//go:build integration

package router

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func (c client) expectError(request string) {
	c.t.Helper()
	require.Regexp(c.t, `^SERVER_ERROR \S`, c.ask(request), "%.100q", request)
}

func TestAKilledNodeCostsOnlyItsKeys(t *testing.T) {
	s := newScene(t)
	loseNode(s, func(n *routed.Node) (heal func()) {
		n.Kill()
		return n.Start
	})
}

func TestAFrozenNodeCostsOnlyItsKeys(t *testing.T) {
	loseNode(newScene(t, "--timeout=3s"), (*routed.Node).Freeze)
}

// loseNode uses one connection throughout.
func loseNode(s *scene, strike func(*routed.Node) (heal func())) {
	c, dead := s.connect(), s.All[0]
	lost, kept := s.KeysOf(dead.Address, 5), slices.Concat(s.KeysOf(s.All[1].Address, 5), s.KeysOf(s.All[2].Address, 5))
	c.store(lost...)
	hits, all := c.store(kept...), slices.Concat(lost[:2], kept, lost[2:])

	heal := strike(dead)
	c.expect(get(lost[0])+get(kept...), end+hits)
	s.awaitNodes(3, 1)
	assert.Contains(s, s.router.Status(s).NodeFailure, dead.Address)
	assert.True(s, s.router.Ready(s))
	c.expect(get(all...)+listing("mget", "", all...)+"gets "+lost[0]+"\r\n", hits+hits+end)
	for _, request := range []string{
		set(lost[0], get(kept[0])), "delete " + lost[0] + "\r\n", "incr " + lost[0] + " 1\r\n", "getattr " + lost[0] + "\r\n", "lop get " + lost[0] + " 0\r\n",
		listing("bop smget", "0..9 5 unique", lost[0]), "flush_prefix unused\r\n",
	} {
		c.expectError(request)
	}
	c.expect(fmt.Sprintf("set %s 0 0 1 noreply\r\nx\r\n%s", lost[0], get(kept...)), hits)

	c.expect(fmt.Sprintf("lop insert %[1]s 0 1 pipe\r\nx\r\nlop insert %[1]s 0 1\r\nx\r\n", lost[0]), "RESPONSE 1\r\n")
	c.expectError("")
	c.expect(get(kept...), "PIPE_ERROR bad error\r\n"+hits)
	assert.Equal(s, 1, s.count("unreachable_nodes"))
	assert.GreaterOrEqual(s, s.count("failed_requests_total"), 12)

	heal()
	s.awaitNodes(3, 0)
	assert.Empty(s, s.router.Status(s).NodeFailure)
	c.expect(get(all...), c.store(all...))
}

func TestASilentNodeHoldsUpNoOtherClient(t *testing.T) {
	s := newScene(t)
	silent, waiting, keys := s.addTap(), s.connect(), s.KeysOf(s.All[0].Address, 5)
	hits := waiting.store(keys...)
	release := silent.hold(waiting, get(silent.keys[0])+get(keys...), silent.keys[0])
	s.connect().expect(get(keys...), hits)
	release()
	waiting.expect("", end+hits)
}

func TestAWriteWithAnUnknownOutcomeIsNotRepeated(t *testing.T) {
	t.Parallel()
	for name, timeout := range map[string]string{"its reply is cut off": patient, "its reply is late": "--timeout=3s"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sceneOf(t, routed.Options{}, timeout)
			only, c := s.addTap(), s.connect()
			c.expect(set("count", "0"), stored)
			release := only.hold(c, "incr count 1 noreply\r\nincr count 2\r\n", "incr count 2")
			direct := s.connectTo(only.node.Address)
			rig.Await(t, func(t *assert.CollectT) {
				reply, _ := direct.Ask("get count")
				assert.Contains(t, reply, "3")
			})
			if timeout == patient {
				only.Cut(false)
			}
			c.expectError("")
			release()
			c.awaitStored("other", "x")
			c.expect(get("count"), hit("count", "3")+end)
			assert.Equal(t, 2, strings.Count(only.requests(), "incr count"))
		})
	}
}

func TestALostReadIsRepeatedAndShowsNoLaterWrite(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, routed.Options{})
	only, c := s.addTap(), s.connect()
	hits := c.store("read")
	release := only.hold(c, get("read"), "get read")
	only.Cut(false)
	release()
	c.expect("", hits)

	release = only.hold(c, get("read")+set("read", "later"), "get read")
	only.Cut(false)
	release()
	c.expect(get("read"), hits+stored+hit("read", "later")+end)

	// This read is a write too.
	c.expect("lop insert queue -1 1 create 0 0 0\r\na\r\n", "CREATED_STORED\r\n")
	release = only.hold(c, "lop get queue 0 delete\r\n", "lop get queue")
	only.Cut(false)
	release()
	c.expectError("")
	c.awaitStored("other", "x")
	assert.Equal(t, 1, strings.Count(only.requests(), "lop get queue"))
}
