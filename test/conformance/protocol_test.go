//go:build integration

package conformance

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func storesItems(s *scene) {
	_, conn := s.join("-I", "262144")
	awkward := []byte("two\r\nEND\r\nlines")
	require.NoError(s, conn.Set(s.Context(), "kept", awkward, 40*24*time.Hour))
	require.NoError(s, conn.Set(s.Context(), "brief", nil, time.Second))
	require.ErrorAs(s, conn.Set(s.Context(), "large", make([]byte, 300<<10), 0), new(*arcus.ReplyError))

	rig.Await(s, func(c *assert.CollectT) {
		_, err := conn.Get(s.Context(), "brief")
		assert.ErrorIs(c, err, arcus.ErrMiss)
	})
	value, err := conn.Get(s.Context(), "kept")
	require.NoError(s, err)
	assert.Equal(s, awkward, value)

	require.NoError(s, conn.Flush(s.Context()))
	_, err = conn.Get(s.Context(), "kept")
	require.ErrorIs(s, err, arcus.ErrMiss)
	require.NoError(s, conn.Set(s.Context(), "kept", awkward, 0))
	_, err = conn.Get(s.Context(), "kept")
	assert.NoError(s, err, "a flush spares what is stored right after it")
}

func changesMemlimit(s *scene) {
	_, conn := s.join("-m", "128")
	require.NoError(s, conn.SetMemlimit(s.Context(), 64), "an empty cache may shrink")
	for i := range 10000 {
		require.NoError(s, conn.Set(s.Context(), fmt.Sprint("key", i), make([]byte, 10<<10), 0))
	}
	stats, err := conn.Stats(s.Context())
	require.NoError(s, err)
	require.Positive(s, stats.Int("evictions"))

	require.ErrorAs(s, conn.SetMemlimit(s.Context(), 32), new(*arcus.ReplyError), "a full one may not")
	require.ErrorAs(s, conn.SetMemlimit(s.Context(), 66), new(*arcus.ReplyError), "nor grow by a little")
	require.NoError(s, conn.SetMemlimit(s.Context(), 80))
	settings, err := conn.Settings(s.Context())
	require.NoError(s, err)
	assert.EqualValues(s, 80<<20, settings.Int("maxbytes"))
}

func limitsConnections(s *scene) {
	running, conn := s.join("-c", "10")
	others := func(want int64) {
		rig.Await(s, func(c *assert.CollectT) {
			count, err := conn.OtherConnections(s.Context())
			require.NoError(c, err)
			assert.Equal(c, want, count)
		})
	}
	others(0)
	for range 9 {
		rig.ConnectArcus(s, running.port)
	}
	others(9)
	assert.Empty(s, s.ask("127.0.0.9", running.port, "version"))
	assert.Contains(s, s.ask("127.0.0.1", running.port, "version"), "VERSION")

	require.ErrorAs(s, conn.SetMaxConnections(s.Context(), 2_000_000), new(*arcus.ReplyError))
	require.NoError(s, conn.SetMaxConnections(s.Context(), 20))
	settings, err := conn.Settings(s.Context())
	require.NoError(s, err)
	assert.EqualValues(s, 20, settings.Int("maxconns"))
	assert.Equal(s, "OK", s.ask("127.0.0.9", running.port, "flush_all"), "any client may use admin commands")
}

func refusesBadFlags(s *scene) {
	for _, args := range [][]string{{"-y"}, {"-R"}, {"-R", "0"}, {"-m", "32", "-g", "33"}, {"-I", "1024"}, {"-E", "/missing.so"}} {
		assert.Equal(s, 1, s.start(s.mapped(), nil, args...).ExitStatus(), args)
	}
}
