//go:build integration

package zookeeper_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func awaitSession(t *testing.T, pool *zookeeper.Pool, target zookeeper.Target, user string, notify func()) (session *zookeeper.Session) {
	t.Helper()
	rig.Await(t, func(c *assert.CollectT) {
		var err error
		session, err = pool.Session(target, user, notify)
		require.NoError(c, err)
		assert.NoError(c, session.Sync(t.Context()))
	})
	return session
}

func TestPoolSharesOneSessionAmongChroots(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	var pool zookeeper.Pool
	var dials atomic.Int32
	target := func(chroot string) zookeeper.Target {
		return zookeeper.Target{
			Address: zookeeper.Address{Servers: []string{server.Server}, Chroot: chroot},
			Dial: func(ctx context.Context, server string) (net.Conn, error) {
				dials.Add(1)
				return zookeeper.DialDirect(ctx, server)
			},
		}
	}
	a, b := awaitSession(t, &pool, target("/a"), "a", func() {}), awaitSession(t, &pool, target("/b/c"), "b", func() {})
	require.NoError(t, b.Create(t.Context(), "/x/y", nil))
	_, err := a.Get(t.Context(), "/x/y")
	require.ErrorIs(t, err, zk.ErrNoNode)
	assert.Equal(t, []string{"/b/c/x/y"}, rig.OpenZnodes(t, server.Address(), zookeeper.DialDirect).Leaves(t, "/b"))

	pool.Release("a")
	pool.Release("b", target("/b/c"))
	require.NoError(t, b.Sync(t.Context()))
	pool.Release("b")
	<-b.Done()
	assert.EqualValues(t, 1, dials.Load())
}

func TestEachSessionHasTheRightsOfItsOwnCredentialsOnly(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	var pool zookeeper.Pool
	defer pool.Close()
	open := func(user string, credentials zookeeper.Credentials) *zookeeper.Session {
		return awaitSession(t, &pool, zookeeper.Target{Address: server.Address(), Dial: zookeeper.DialDirect, Credentials: credentials}, user, func() {})
	}
	alice := zookeeper.Digest("alice", "right")
	first := open("a", alice)
	require.NoError(t, first.CreateWithACL(t.Context(), "/private", nil, zk.DigestACL(zk.PermAll, "alice", "right")))
	assert.Equal(t, first.ID(), open("b", zookeeper.Digest("alice", "right")).ID())
	for _, stranger := range []zookeeper.Credentials{{}, zookeeper.Digest("alice", "wrong"), zookeeper.Digest("bob", "right")} {
		_, err := open("c", stranger).Get(t.Context(), "/private")
		require.ErrorIs(t, err, zk.ErrNoAuth)
	}

	server.Stop()
	<-first.Done()
	server.Start(t)
	_, err := open("a", alice).Get(t.Context(), "/private")
	assert.NoError(t, err, "the next session has logged in too")
}

func TestWatchesFireOncePerUser(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	session, err := zookeeper.Dial(t.Context(), server.Address(), zookeeper.DialDirect)
	require.NoError(t, err)
	defer session.Close()
	require.NoError(t, session.Create(t.Context(), "/list", nil))

	var calls [2]atomic.Int32
	for round, change := range []string{"/list/a", "/list/b"} {
		for range 3 {
			for i, user := range []string{"first", "second"} {
				_, err := session.Watching(user, func() { calls[i].Add(1) }).Children(t.Context(), "/list")
				require.NoError(t, err)
			}
		}
		// ZooKeeper delivers a watch event before the reply that follows it.
		require.NoError(t, session.Create(t.Context(), change, nil))
		require.NoError(t, session.Sync(t.Context()))
		assert.EqualValues(t, round+1, calls[0].Load())
		assert.EqualValues(t, round+1, calls[1].Load())
	}
}

func TestPoolFollowsAnEnsembleThatHangsAndComesBackEmpty(t *testing.T) {
	t.Parallel()
	server, closed := rig.StartZooKeeper(t), rig.Loopback(rig.Port(t))
	var pool zookeeper.Pool
	defer pool.Close()
	target := zookeeper.Target{Address: zookeeper.Address{Servers: []string{closed, server.Server}}, Dial: zookeeper.DialDirect}
	session := awaitSession(t, &pool, target, "user", func() {})
	require.NoError(t, session.Create(t.Context(), "/many/writes/raise/the/zxid", nil))

	server.Freeze(t)
	require.ErrorIs(t, session.Sync(t.Context()), zookeeper.ErrDisconnected)
	rig.Await(t, func(c *assert.CollectT) {
		_, err := pool.Session(target, "user", func() {})
		assert.EqualError(c, err, closed+": connection refused; "+server.Server+": no answer")
	})

	server.Wipe(t)
	_, err := awaitSession(t, &pool, target, "user", func() {}).Get(t.Context(), "/many")
	assert.ErrorIs(t, err, zk.ErrNoNode)
}

func TestAClosedPoolOpensNoSession(t *testing.T) {
	pool := &zookeeper.Pool{}
	pool.Close()
	target := zookeeper.Target{Address: zookeeper.Address{Servers: []string{rig.Loopback(rig.Port(t))}}, Dial: zookeeper.DialDirect}
	_, err := pool.Session(target, "late", func() {})
	assert.ErrorIs(t, err, zookeeper.ErrDisconnected)
}
