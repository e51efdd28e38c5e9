//go:build integration

package conformance

import (
	"fmt"
	"syscall"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func joinsAndLeaves(s *scene) {
	running, conn := s.join("-o", "2000")
	assert.Equal(s, []string{running.entry()}, s.znodes.List(s, cacheList))
	assert.NotZero(s, s.znodes.Stat(s, cacheList+"/"+running.entry()).EphemeralOwner)
	paused, err := conn.Paused(s.Context())
	require.NoError(s, err)
	assert.False(s, paused)
	require.ErrorAs(s, conn.Rejoin(s.Context()), new(*arcus.ReplyError), "a member cannot rejoin")

	running.Signal(syscall.SIGTERM)
	assert.Zero(s, running.ExitStatus())
	rig.Await(s, func(c *assert.CollectT) { assert.Empty(c, s.znodes.List(c, cacheList)) })
}

func exitsWithoutRegistration(s *scene) {
	assert.Equal(s, 76, s.start(rig.Port(s), nil).ExitStatus(), "no mapping")

	port := s.mapped()
	s.znodes.Add(s, fmt.Sprintf("%slocalhost:%d/second", mappings, port))
	assert.Equal(s, 76, s.start(port, nil).ExitStatus(), "two service codes")

	s.znodes.Remove(s, cacheList)
	assert.Equal(s, 76, s.start(s.mapped(), nil).ExitStatus(), "no cache list")
}

func prefersMappingByAddress(s *scene) {
	port := s.mapped()
	s.znodes.Add(s, mappings+rig.Loopback(port)+"/other", "/arcus/cache_list/other")
	running := s.start(port, nil)
	rig.ConnectArcus(s, port)
	assert.Equal(s, []string{running.entry()}, s.znodes.List(s, "/arcus/cache_list/other"))
	assert.Empty(s, s.znodes.List(s, cacheList))
}

func exitsWithoutZooKeeper(s *scene) {
	assert.Equal(s, 76, s.start(s.mapped(), nil, "-z", rig.Loopback(rig.Port(s))).ExitStatus())
}

func cannotRestartOverOldEntry(s *scene) {
	first, _ := s.join("-o", "2000")
	first.Kill()
	assert.Equal(s, 76, s.start(first.port, nil).ExitStatus())

	s.znodes.Remove(s, cacheList+"/"+first.entry())
	s.start(first.port, nil)
	rig.ConnectArcus(s, first.port)
	assert.Equal(s, []string{first.entry()}, s.znodes.List(s, cacheList))
}

// Old servers exit and new ones pause; neither stays in the ring.
func isThrownOutByHyphen(s *scene) {
	s.start(s.mapped(), []string{"ARCUS_CACHE_PUBLIC_IP=pod-0.service"}, "-o", "2000")
	rig.Await(s, func(c *assert.CollectT) {
		assert.EqualValues(c, 2, s.znodes.Stat(c, cacheList).Cversion, "one entry made and deleted")
	})
}

func pausesWhenDelisted(s *scene) {
	running, conn := s.join()
	require.NoError(s, conn.Set(s.Context(), "before", []byte("1"), 0))
	s.znodes.Remove(s, cacheList+"/"+running.entry())
	s.awaitPaused(conn)
	require.NoError(s, rig.ConnectArcus(s, running.port).Set(s.Context(), "during", []byte("2"), 0), "it keeps serving")

	require.NoError(s, conn.Rejoin(s.Context()))
	assert.Contains(s, s.znodes.List(s, cacheList), running.entry())
	for _, key := range []string{"before", "during"} {
		_, err := conn.Get(s.Context(), key)
		require.NoError(s, err, "a rejoin keeps %q, however stale", key)
	}
}

func reactsToExpiry(s *scene) {
	proxy := rig.StartProxy(s, s.ensemble.Servers[0])
	s.ensemble.Servers = []string{proxy.Address}
	exiting, _ := s.join()
	pausing, conn := s.join()
	require.NoError(s, conn.PauseOnExpiry(s.Context()))

	proxy.Cut(true)
	rig.Await(s, func(c *assert.CollectT) { assert.Empty(c, s.znodes.List(c, cacheList)) })
	paused, err := conn.Paused(s.Context())
	require.NoError(s, err)
	assert.False(s, paused, "it learns of the expiry only from ZooKeeper")

	proxy.Cut(false)
	assert.Equal(s, 75, exiting.ExitStatus())
	s.awaitPaused(conn)
	require.NoError(s, conn.Rejoin(s.Context()))
	assert.Equal(s, []string{pausing.entry()}, s.znodes.List(s, cacheList))
}

func retriesUnansweredHandshake(s *scene) {
	proxy := rig.StartProxy(s, s.ensemble.Servers[0])
	s.ensemble.Servers = []string{proxy.Address}
	running, conn := s.join("-o", "30")

	proxy.CutAndIgnoreNext()
	s.znodes.Remove(s, cacheList+"/"+running.entry())
	s.awaitPaused(conn) // Had it waited until its session expired, it would have exited.
}

func scrubsByOurRing(s *scene) {
	asked, askedConn := s.join("-o", "2000")
	unasked, unaskedConn := s.join()
	keys := make([]string, 500)
	for i := range keys {
		keys[i] = fmt.Sprintf("user:%d", i)
		require.NoError(s, askedConn.Set(s.Context(), keys[i], []byte("v"), 0))
		require.NoError(s, unaskedConn.Set(s.Context(), keys[i], []byte("v"), 0))
	}
	joiner, _ := s.join()
	owners := ring.New([]string{rig.Loopback(asked.port), rig.Loopback(unasked.port), rig.Loopback(joiner.port)})
	holdsOnlyItsOwn := func(c *assert.CollectT, node server, conn *arcus.Conn) {
		for _, key := range keys {
			_, err := conn.Get(s.Context(), key)
			require.Equal(c, owners.Owner(key) == rig.Loopback(node.port), err == nil, key)
		}
	}

	rig.Await(s, func(c *assert.CollectT) {
		require.NoError(c, askedConn.ScrubStale(s.Context()))
		holdsOnlyItsOwn(c, asked, askedConn)
	})
	rig.Await(s, func(c *assert.CollectT) { holdsOnlyItsOwn(c, unasked, unaskedConn) })
}
