package rig

import (
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// linked returns the two ends of a connection through a link.
func linked(t *testing.T, valves Valves) (link *Link, near, far net.Conn) {
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", Loopback(Port(t)))
	require.NoError(t, err)
	link = StartLink(t, Loopback(Port(t)), server.Addr().String(), valves)
	near, err = new(net.Dialer).DialContext(t.Context(), "tcp", link.address)
	require.NoError(t, err)
	far, err = server.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { _, _, _ = server.Close(), near.Close(), far.Close() })
	return link, near, far
}

func readByte(conn net.Conn, patience time.Duration) error {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestAValveHoldsOneDirectionAndItsEndUntilAllHaveReopenedIt(t *testing.T) {
	var forth, back Valve
	_, near, far := linked(t, func(string) (*Valve, *Valve) { return &forth, &back })
	first, second := forth.Shut(), forth.Shut()
	_, _ = near.Write([]byte("a"))
	_, _ = far.Write([]byte("b"))
	require.NoError(t, readByte(near, Patience))
	require.NoError(t, near.Close())

	first()
	require.ErrorIs(t, readByte(far, 100*time.Millisecond), os.ErrDeadlineExceeded)
	second()
	require.NoError(t, readByte(far, Patience))
	require.ErrorIs(t, readByte(far, Patience), io.EOF)
}

func TestALinkResetsAndRefusesUntilThatIsUndone(t *testing.T) {
	link, near, far := linked(t, nil)
	undo := link.Reject()
	require.ErrorIs(t, readByte(near, Patience), syscall.ECONNRESET)
	require.ErrorIs(t, readByte(far, Patience), syscall.ECONNRESET)
	_, err := new(net.Dialer).DialContext(t.Context(), "tcp", link.address)
	require.ErrorIs(t, err, syscall.ECONNREFUSED)

	undo()
	again, err := new(net.Dialer).DialContext(t.Context(), "tcp", link.address)
	require.NoError(t, err)
	require.NoError(t, again.Close())
}
