package arcus

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADialerLogsInFirstAndSetsADeadline(t *testing.T) {
	for reply, want := range map[string]string{"OK\r\n": "", "CLIENT_ERROR no\r\n": `logging in: "flush_all" was answered with "CLIENT_ERROR no"`} {
		_, socket := replying(reply)
		dialer := Dialer{
			Connect: func(ctx context.Context, address string) (net.Conn, error) {
				_, limited := ctx.Deadline()
				assert.True(t, limited)
				assert.Equal(t, "node:11211", address)
				return socket, nil
			},
			Login: func(ctx context.Context, conn *Conn) error { return conn.Flush(ctx) },
		}
		if _, err := dialer.Dial(t.Context(), "node:11211"); want == "" {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, want)
		}
		assert.Equal(t, "flush_all\r\n", socket.sent.String())
	}
}
