//go:build integration

package conformance

import (
	"fmt"
	"os"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// joinRecent starts a server that migration has to work with, and connects in both ways.
func (s *scene) joinRecent() (*arcus.Bulk, *traffic.Conn) {
	running, _ := s.join()
	bulk, err := arcus.DialBulk(s.Context(), rig.Loopback(running.port))
	require.NoError(s, err)
	if canScan, err := bulk.CanScan(s.Context()); !canScan && err == nil && os.Getenv("ARCUS_HOME") != "" {
		s.Skip("the server in ARCUS_HOME is too old for migration")
	}
	return bulk, traffic.Connect(s, rig.Loopback(running.port))
}

func answersAboutItems(s *scene) {
	_, raw := s.joinRecent()
	transcript, err := os.ReadFile("testdata/items.txt")
	require.NoError(s, err)
	var request string
	for line := range strings.Lines(string(transcript)) {
		switch text := strings.TrimSuffix(line[2:], "\n"); line[0] {
		case '>':
			request += text + "\r\n"
			require.NoError(s, raw.Send(text+"\r\n"))
		case '<':
			reply, err := raw.Line()
			require.NoError(s, err)
			reply = strings.Replace(reply, "expiretime=499", "expiretime=500", 1)
			require.Equal(s, text, reply, request)
			request = ""
		}
	}
}

func raisesCAS(s *scene) {
	bulk, raw := s.joinRecent()
	var last uint64
	for _, step := range []struct {
		key, request string
		raises       bool
	}{
		{"a", "set a 0 0 1\r\n1", true}, {"b", "set b 0 0 1\r\n1", true}, {"a", "incr a 1", true}, {"b", "append b 0 0 1\r\n1", true},
		{"b", "touch b 100", false}, {"b", "setattr b expiretime=200", false},
	} {
		raw.Must(step.request)
		require.NoError(s, bulk.Values([]string{step.key}, func(_ int, value arcus.Value) error {
			assert.Equal(s, step.raises, value.CAS > last, step.request)
			last = value.CAS
			return nil
		}))
	}
	stats, err := bulk.Stats(s.Context())
	require.NoError(s, err)
	assert.EqualValues(s, 2, stats.Int("cmd_setattr"))
	assert.Positive(s, last)
}

func listsKeys(s *scene) {
	bulk, raw := s.joinRecent()
	var want, got []arcus.Key
	for i := range 3000 {
		want = append(want, arcus.Key{Name: fmt.Sprint("key", i), Kind: arcus.KeyValue})
		raw.Must(fmt.Sprintf("set key%d 0 0 1\r\nx", i))
	}
	raw.Must("bop create tree 0 0 0")
	require.NoError(s, bulk.Scan(func(page []arcus.Key) error {
		got = append(got, page...)
		return nil
	}))
	assert.ElementsMatch(s, append(want, arcus.Key{Name: "tree", Kind: arcus.BTree}), got)

	lists, err := bulk.Evictable(s.Context())
	require.NoError(s, err)
	assert.InDelta(s, 3001, lists[0], 1, "the heartbeat may be among them")
	coldest, err := bulk.Coldest(0, 1000)
	require.NoError(s, err)
	assert.Len(s, coldest, 200)
	assert.Subset(s, coldest[:3], []string{"key0", "key1"})
}

func joinsFromStaging(s *scene) {
	withChroot := s.ensemble
	s.ensemble.Chroot, s.znodes.Chroot = "", ""
	port, ensemble := s.mapped(), s.ensemble
	s.znodes.Add(s, cacheList, "/staging"+cacheList, fmt.Sprintf("/staging%slocalhost:%d/code", mappings, port))
	s.ensemble = zookeeper.Address{Servers: ensemble.Servers, Chroot: "/staging"}
	running := s.start(port, nil)
	conn := rig.ConnectArcus(s, port)
	require.ErrorAs(s, conn.SetEnsemble(s.Context(), withChroot.String()), new(*arcus.ReplyError), "there is no way into a chroot")
	require.NoError(s, conn.SetEnsemble(s.Context(), ensemble.String()))
	s.znodes.Remove(s, "/staging")
	s.awaitPaused(conn)
	require.ErrorAs(s, conn.SetEnsemble(s.Context(), ensemble.String()), new(*arcus.ReplyError))
	require.NoError(s, conn.Set(s.Context(), "early", []byte("x"), 0))
	assert.Empty(s, s.znodes.List(s, cacheList))

	require.NoError(s, conn.Rejoin(s.Context()))
	assert.Equal(s, []string{running.entry()}, s.znodes.List(s, cacheList))
	_, err := conn.Get(s.Context(), "early")
	assert.NoError(s, err)
}

func hidesTheReservedPrefix(s *scene) {
	bulk, raw := s.joinRecent()
	empty := func() bool {
		empty, err := bulk.IsEmpty(s.Context())
		require.NoError(s, err)
		return empty
	}
	require.NoError(s, bulk.FlushReserved(s.Context()), "there is nothing to flush")
	assert.True(s, empty())
	raw.Must("set arcus:a 0 0 1\r\nx")
	raw.Must("set arcus:b:c 0 0 1\r\nx")
	assert.False(s, empty())
	require.NoError(s, bulk.Scan(func(page []arcus.Key) error {
		assert.Empty(s, page)
		return nil
	}))

	raw.Must("set arcusx:a 0 0 1\r\nx")
	require.NoError(s, bulk.FlushReserved(s.Context()))
	assert.Equal(s, []string{"VALUE arcusx:a 0 1", "x"}, raw.Must("get arcus:a arcus:b:c arcusx:a"))
}

func showsWhetherItHasCAS(s *scene) {
	for args, want := range map[string]bool{"": true, "-C": false, "-e use_cas=false": false} {
		_, conn := s.join(strings.Fields(args)...)
		has, err := conn.HasCAS(s.Context())
		require.NoError(s, err)
		assert.Equal(s, want, has, args)
	}
}
