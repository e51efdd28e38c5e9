package arcus

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scripted is a connection whose server has already said all that it will.
type scripted struct {
	net.Conn
	replies io.Reader
	sent    strings.Builder
}

func (s *scripted) Read(p []byte) (int, error)  { return s.replies.Read(p) }
func (s *scripted) Write(p []byte) (int, error) { return s.sent.Write(p) }
func (*scripted) Close() error                  { return nil }

func (*scripted) SetWriteDeadline(time.Time) error { return nil }

func replying(replies string) (*Conn, *scripted) {
	socket := &scripted{replies: strings.NewReader(replies)}
	return NewConn(socket), socket
}

func TestPausedFallsBackOnOldServers(t *testing.T) {
	conn, _ := replying("ERROR no matching stat\r\nSTAT logger standard error\r\nSTAT zk_connected false\r\nEND\r\n")
	paused, err := conn.Paused(t.Context())
	require.NoError(t, err)
	assert.True(t, paused)
}

func TestScrubStaleWaitsOutARunningScrubAndThenItsOwn(t *testing.T) {
	const running, stopped = "STAT scrubber:status running\r\nEND\r\n", "STAT scrubber:status stopped\r\nEND\r\n"
	conn, socket := replying("BUSY\r\n" + stopped + "OK\r\n" + running + stopped)
	require.NoError(t, conn.ScrubStale(t.Context()))
	assert.Equal(t, "scrub stale\r\nstats scrub\r\nscrub stale\r\nstats scrub\r\nstats scrub\r\n", socket.sent.String())
}

func TestAKeyCannotCarryACommand(t *testing.T) {
	for _, key := range []string{"", "two words", "key\r\nflush_all", strings.Repeat("k", maxKeySize+1)} {
		conn, socket := replying("")
		_, err := conn.Get(t.Context(), key)
		require.ErrorContains(t, err, "a key must be")
		require.ErrorContains(t, conn.Set(t.Context(), key, nil, 0), "a key must be")
		assert.Empty(t, socket.sent.String())
	}
}

func TestAShortLifetimeDoesNotBecomeForever(t *testing.T) {
	conn, socket := replying("STORED\r\n")
	require.NoError(t, conn.Set(t.Context(), "k", []byte("v"), time.Millisecond))
	assert.Equal(t, "set k 0 1 1\r\nv\r\n", socket.sent.String())
}

func TestOversizedRepliesAreCutOff(t *testing.T) {
	conn, _ := replying("STAT " + strings.Repeat("x", maxLineSize))
	_, err := conn.Stats(t.Context())
	require.ErrorContains(t, err, "longer than 16384 bytes")

	conn, _ = replying(strings.Repeat("STAT a b\r\n", maxStatsLines+1))
	_, err = conn.Stats(t.Context())
	require.ErrorContains(t, err, "longer than 10000 lines")

	conn, _ = replying("VALUE k 0 999999999999\r\n")
	_, err = conn.Get(t.Context(), "k")
	require.ErrorContains(t, err, "not 0 to")
}

func TestASilentServerDoesNotOutlastTheContext(t *testing.T) {
	near, _ := net.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, NewConn(near).Flush(ctx), context.Canceled)
}

func FuzzReplies(f *testing.F) {
	f.Add("VALUE k 0 2\r\nab\r\nEND\r\n")
	f.Add("STAT pid 1\r\nEND\r\n")
	f.Add("CLIENT_ERROR\r\nPREFIXES 1 0\r\na 1 96 0\r\nEND\r\nPREFIX a get 1 hit 1\r\nEND\r\n")
	f.Fuzz(func(t *testing.T, replies string) {
		conn, _ := replying(replies)
		prefixes, _ := conn.Prefixes(t.Context(), 2)
		assert.LessOrEqual(t, len(prefixes), 2)
		conn, _ = replying(replies)
		if value, err := conn.Get(t.Context(), "k"); err == nil {
			assert.Contains(t, replies, string(value)+"\r\nEND\r\n")
		}
		conn, _ = replying(replies)
		if stats, err := conn.Stats(t.Context()); err == nil {
			for name := range stats {
				assert.Contains(t, replies, "STAT "+name)
			}
		}
	})
}
