//go:build integration

package auth

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const unauthorized = "CLIENT_ERROR unauthorized"

// client is one connection.
type client struct {
	*arcus.Conn
	socket net.Conn
	reader *bufio.Reader
}

// dial connects from an address of the loopback network, and logs in unless the login is the zero value.
func (n *node) dial(from string, login agentapi.Login) (c client, err error) {
	dialer := arcus.Dialer{Connect: func(ctx context.Context, address string) (net.Conn, error) {
		c.socket, err = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}).DialContext(ctx, "tcp", address)
		return c.socket, err
	}}
	if login.Name != "" {
		dialer.Login = arcus.LoginAs(login.Name, login.Password)
	}
	if c.Conn, err = dialer.Dial(n.Context(), n.address()); err == nil {
		c.reader = bufio.NewReader(c.socket)
	}
	return c, err
}

// connect returns a connection as a user, or with "" as a stranger, that lasts until the test ends.
func (n *node) connect(from, user string) client {
	n.Helper()
	c, err := n.dial(from, loginOf(user))
	require.NoError(n, err)
	n.Cleanup(c.Close)
	return c
}

// ask returns the first line of the reply, or the error's text.
func (c client) ask(request string) string {
	_ = c.socket.SetDeadline(time.Now().Add(rig.Patience))
	_, _ = io.WriteString(c.socket, request+"\r\n")
	line, err := c.reader.ReadString('\n')
	if err != nil {
		return "closed: " + err.Error()
	}
	return strings.TrimSpace(line)
}

// askOnce has a connection for one request, since the server takes the data of a refused one for a command.
func (n *node) askOnce(user, request string) string {
	n.Helper()
	c, err := n.dial("127.0.0.2", loginOf(user))
	require.NoError(n, err)
	defer c.Close()
	return c.ask(request)
}

func (n *node) stat(name string) int64 {
	c, err := n.dial("127.0.0.1", n.auth.Login)
	require.NoError(n, err)
	defer c.Close()
	stats, err := c.Stats(n.Context())
	require.NoError(n, err)
	return stats.Int(name)
}

// stranger asks a node for a key again and again, without a login.
type stranger struct{ refused, admitted atomic.Int64 }

func (n *node) poll() *stranger {
	s := &stranger{}
	traffic.Repeat(n, func(context.Context) {
		time.Sleep(2 * time.Millisecond) // It leaves the machine to the servers.
		c, err := n.dial("127.0.0.66", agentapi.Login{})
		if err != nil {
			return
		}
		defer c.Close()
		switch reply := c.ask("get key"); {
		case reply == unauthorized:
			s.refused.Add(1)
		case !strings.HasPrefix(reply, "closed"):
			s.admitted.Add(1)
		}
	})
	return s
}

func (s *stranger) assertKeptOut(n *node) {
	n.Helper()
	before := s.refused.Load()
	rig.Await(n, func(t *assert.CollectT) { assert.Greater(t, s.refused.Load(), before) })
	assert.Zero(n, s.admitted.Load(), "requests of a stranger were run")
}
