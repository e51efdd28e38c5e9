//go:build integration

package cacheclient_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/cacheclient"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	oldMaster, newMaster = "192.0.2.1:11211", "192.0.2.2:11211"
	list                 = "/arcus_repl/cache_list/code/"

	refuses, hangsUp, isFrozen = "refuses", "hangs up", "is frozen"
)

// group plays two members in memory. Only ZooKeeper is reached over a socket.
type group struct {
	*testing.T
	znodes   *rig.Znodes
	client   *cacheclient.Client
	attempts atomic.Int32
}

// newGroup has an old master that fails in some way, or gives a reply.
func newGroup(t *testing.T, zk *rig.ZooKeeper, entry, failure string) *group {
	return newGroupWithLogin(t, zk, entry, failure, nil)
}

func newGroupWithLogin(t *testing.T, zk *rig.ZooKeeper, entry, failure string, login func(context.Context, *arcus.Conn) error) *group {
	ensemble := zk.Chroot(t)
	g := &group{T: t, znodes: rig.OpenZnodes(t, ensemble, zookeeper.DialDirect)}
	g.znodes.Add(t, entry)
	g.client = cacheclient.NewWithLogin(t.Context(), ensemble, "code", func(ctx context.Context, address string) (net.Conn, error) {
		switch address {
		case ensemble.Servers[0]:
			return zookeeper.DialDirect(ctx, address)
		case newMaster:
			return member(""), nil
		}
		assert.Equal(t, oldMaster, address)
		if g.attempts.Add(1); failure == refuses {
			return nil, syscall.ECONNREFUSED
		}
		return member(failure), nil
	}, login)
	rig.Await(t, func(c *assert.CollectT) {
		_, err := g.client.Owner(t.Context(), "key")
		assert.NoError(c, err)
	})
	return g
}

func member(failure string) net.Conn {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		request, _ := bufio.NewReader(far).ReadString('\n')
		switch {
		case failure == hangsUp:
		case failure == isFrozen:
			_, _ = io.Copy(io.Discard, far)
		case failure != "":
			_, _ = io.WriteString(far, failure+"\r\n")
		case strings.HasPrefix(request, "get "):
			_, _ = io.WriteString(far, "VALUE key 0 1\r\nv\r\nEND\r\n")
		default:
			_, _ = io.WriteString(far, "STORED\r\n")
		}
	}()
	return near
}

func (g *group) get() error {
	_, err := g.client.Get(g.Context(), "key")
	return err
}

func (g *group) set() error { return g.client.Set(g.Context(), "key", []byte("v"), 0) }

func TestClient(t *testing.T) {
	zk := rig.StartZooKeeper(t)
	const listed = list + "g0^M^" + oldMaster + "-a"
	for failure, request := range map[string]func(*group) error{
		"SWITCHOVER": (*group).set, "REPL_SLAVE " + newMaster: (*group).set, "SERVER_ERROR not in sync": (*group).get,
		refuses: (*group).get, hangsUp: (*group).set, isFrozen: (*group).get,
	} {
		t.Run("finds the new master after "+strings.Fields(failure)[0], func(t *testing.T) {
			g, result := newGroup(t, zk, listed, failure), make(chan error)
			go func() { result <- request(g) }()
			rig.Await(t, func(c *assert.CollectT) { assert.Positive(c, g.attempts.Load()) })
			g.znodes.Add(t, list+"g0^M^127.1.0.1:1-vacant")
			g.znodes.Remove(t, listed)
			g.znodes.Add(t, list+"g0^M^"+newMaster+"-b")
			require.NoError(t, <-result)
		})
	}

	t.Run("repeats nothing that another master would refuse too", func(t *testing.T) {
		g := newGroup(t, zk, listed, "SERVER_ERROR object too large for cache")
		require.ErrorContains(t, g.set(), "too large")
		_, err := g.client.Get(t.Context(), "a key")
		require.ErrorContains(t, err, "no spaces")
		assert.EqualValues(t, 2, g.attempts.Load())
		require.ErrorIs(t, newGroup(t, zk, listed, "END").get(), arcus.ErrMiss)
	})

	t.Run("logs in first, and does not repeat a login that is refused", func(t *testing.T) {
		g := newGroupWithLogin(t, zk, listed, "AUTH_ERROR", arcus.LoginAs("app", "wrong"))
		require.ErrorContains(t, g.get(), `logging in: "sasl mech" was answered with "AUTH_ERROR"`)
		assert.EqualValues(t, 1, g.attempts.Load())
	})

	t.Run("repeats nothing without replication", func(t *testing.T) {
		g := newGroup(t, zk, "/arcus/cache_list/code/"+oldMaster+"-a", refuses)
		require.ErrorIs(t, g.get(), syscall.ECONNREFUSED)
		assert.EqualValues(t, 1, g.attempts.Load())
	})
}
