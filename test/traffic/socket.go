package traffic

import (
	"errors"
	"io"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Socket opens a connection, on "tcp" or "unix", that lasts until the test ends.
func Socket(t testing.TB, network, address string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), network, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Converse sends text and nothing more, and returns all that is said until the other side hangs up.
func Converse(t testing.TB, address, text string) string {
	t.Helper()
	conn, _ := Socket(t, "tcp", address).(*net.TCPConn)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	go func() {
		_, _ = io.WriteString(conn, text) // The other side may hang up first.
		_ = conn.CloseWrite()
	}()
	said, err := io.ReadAll(conn)
	require.NoError(t, err)
	return string(said)
}

// Rest returns all that is said until the other side hangs up, or resets the connection.
func (c *Conn) Rest() string {
	c.t.Helper()
	_ = c.socket.SetDeadline(time.Now().Add(c.patience))
	said, err := io.ReadAll(c.reader)
	if !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, io.ErrUnexpectedEOF) {
		require.NoError(c.t, err, "after %.200q", said)
	}
	return string(said)
}
