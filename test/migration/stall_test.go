//go:build integration

package migration

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// expire ends the sessions of the nodes' servers, as a ZooKeeper server does that comes back from a long stall.
func expire(s *scene, links []*rig.Proxy, nodes ...*node) {
	for _, link := range links {
		link.Cut(true)
	}
	rig.Await(s, func(c *assert.CollectT) { assert.Empty(c, s.znodes.List(c, s.list())) })
	for _, link := range links {
		link.Cut(false)
	}
	s.awaitSettled(nodes...)
}

func TestAnExpiredSessionCostsKeysOnlyIfTheyMayBeOld(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	t.Run("the only node keeps them", func(t *testing.T) {
		t.Parallel()
		s := lab.newScene(t)
		s.args = []string{"-o", "10"}
		n, link := s.viaProxy()
		s.awaitSettled(n.start())
		values := s.cluster.Load(100, 10)
		expire(s, []*rig.Proxy{link}, n)
		assert.Equal(s, 1.0, values.Kept())
		assert.Empty(s, s.notices(s))
	})
	t.Run("one of two does not, and says why", func(t *testing.T) {
		t.Parallel()
		s := lab.newScene(t)
		s.args = []string{"-o", "10"}
		first, firstLink := s.viaProxy()
		second, secondLink := s.viaProxy()
		s.awaitSettled(first.start(), second.start())
		values := s.cluster.Load(100, 10)
		expire(s, []*rig.Proxy{firstLink, secondLink}, first, second)
		assert.Zero(s, values.Kept())
		s.awaitNotice("its ZooKeeper session had expired")
	})
	t.Run("a killed server says so", func(t *testing.T) {
		t.Parallel()
		s := lab.newScene(t)
		s.ringOf(1)[0].killServer()
		s.awaitNotice("killed")
	})
}
