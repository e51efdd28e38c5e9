package rig

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/internal/handshake"
)

// Znodes is a test's own view of an ensemble, which shares no logic with the code under test.
type Znodes struct {
	*zk.Conn
	Chroot string
}

// OpenZnodes holds a session until the test ends.
func OpenZnodes(t testing.TB, address zookeeper.Address, dial zookeeper.Dialer) *Znodes {
	t.Helper()
	const patience = 5 * time.Second
	// The dialer, not the library, resolves the name.
	conn, events, err := zk.Connect([]string{"127.0.0.1:1"}, 40*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithDialer(func(string, string, time.Duration) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			defer cancel()
			socket, err := dial(ctx, address.Servers[0])
			if err != nil {
				return nil, err
			}
			return handshake.Limit(socket, patience), nil
		}))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	for timeout := time.After(Patience); conn.State() != zk.StateHasSession; {
		select {
		case <-events:
		case <-timeout:
			require.FailNow(t, "no ZooKeeper session with "+address.Servers[0])
		}
	}
	return &Znodes{conn, address.Chroot}
}

// Add creates persistent znodes with their parents.
func (z *Znodes) Add(t require.TestingT, names ...string) {
	for _, name := range names {
		full := "/"
		for part := range strings.SplitSeq((z.Chroot + name)[1:], "/") {
			full = path.Join(full, part)
			if _, err := z.Create(full, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll)); !errors.Is(err, zk.ErrNodeExists) {
				require.NoError(t, err)
			}
		}
	}
}

// AddEphemeral creates a znode that belongs to this session.
func (z *Znodes) AddEphemeral(t require.TestingT, name string) {
	_, err := z.Create(z.Chroot+name, nil, zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
	require.NoError(t, err)
}

// List returns the sorted children of a znode, or none if it is missing.
func (z *Znodes) List(t require.TestingT, name string) []string {
	children, _, err := z.Children(path.Clean(z.Chroot + name))
	if !errors.Is(err, zk.ErrNoNode) {
		require.NoError(t, err)
	}
	slices.Sort(children)
	return children
}

// Leaves returns the paths of all childless znodes below one.
func (z *Znodes) Leaves(t require.TestingT, name string) []string {
	var leaves []string
	for _, child := range z.List(t, name) {
		child = path.Join(name, child)
		if below := z.Leaves(t, child); below != nil {
			leaves = append(leaves, below...)
		} else {
			leaves = append(leaves, child)
		}
	}
	return leaves
}

// Stat returns the metadata of a znode, or nil if it is missing.
func (z *Znodes) Stat(t require.TestingT, name string) *zk.Stat {
	exists, stat, err := z.Exists(path.Clean(z.Chroot + name))
	require.NoError(t, err)
	if !exists {
		return nil
	}
	return stat
}

// LastWrite returns the zxid of the last change at or below a znode.
func (z *Znodes) LastWrite(t require.TestingT, name string) int64 {
	stat := z.Stat(t, name)
	require.NotNil(t, stat, name)
	last := max(stat.Mzxid, stat.Pzxid)
	for _, child := range z.List(t, name) {
		last = max(last, z.LastWrite(t, path.Join(name, child)))
	}
	return last
}

// Remove deletes a znode and all below it in one transaction, so that nobody restores half of it.
func (z *Znodes) Remove(t require.TestingT, name string) {
	var deletes []any
	var collect func(name string)
	collect = func(name string) {
		for _, child := range z.List(t, name) {
			collect(path.Join(name, child))
		}
		deletes = append(deletes, &zk.DeleteRequest{Path: z.Chroot + name, Version: -1})
	}
	collect(name)
	_, err := z.Multi(deletes...)
	require.NoError(t, err)
}
