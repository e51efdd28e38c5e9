//go:build integration

package auth

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func (n *node) awaitLingering(connections int, client string) (found agentapi.Lingering) {
	n.Helper()
	n.await(func(t *assert.CollectT, status *agentapi.Status) {
		found = status.Auth.Lingering
		assert.Equal(t, connections, found.Connections)
		assert.Equal(t, client, found.Client)
	})
	return found
}

func lingeringIsFound(c *cache) {
	for _, name := range []string{"removed", "demoted", "renewed", "promoted"} {
		c.addUser(name, "kv")
	}
	n := c.start()
	n.connect("127.0.0.10", "app")
	n.connect("127.0.0.11", "promoted")
	n.connect("127.0.0.12", "")
	c.user("promoted").Permissions = []string{"kv", "scan"}
	c.auth.Login = c.addUser(agentapi.InternalUser+"~2", allPermissions...)
	c.apply()
	c.removeUser(agentapi.InternalUser)

	for user, revoke := range map[string]func(){
		"removed": func() { c.removeUser("removed") },
		"demoted": func() { c.user("demoted").Permissions = []string{"list"} },
		"renewed": func() { c.user("renewed").Verifier = agentapi.NewVerifier("another", "salt") },
	} {
		held := n.connect("127.0.0.20", user)
		revoke()
		c.apply()
		assert.Equal(c, "END", held.ask("get k"), "the server itself lets it be")
		assert.Equal(c, 1, n.status(c).Auth.Lingering.Connections, "%s: it is known as soon as the change is applied", user)
		assert.False(c, n.awaitLingering(1, "127.0.0.20").Anonymous)
		held.Close()
		n.awaitLingering(0, "")
	}
}

func unloggedLoginsCount(c *cache) {
	n := c.start()
	require.Equal(c, "END", n.askOnce(agentapi.InternalUser, "config verbosity 0"))
	n.connect("127.0.0.20", "app")
	c.removeUser("app")
	c.apply()
	n.awaitLingering(1, "127.0.0.20")
}

func frontRevokes(c *cache) {
	for _, name := range []string{"removed", "demoted", "renewed"} {
		c.addUser(name, "kv")
	}
	n := c.start()
	slave := c.start()
	kept, demoted := n.connect("127.0.0.2", "app"), n.connect("127.0.0.2", "demoted")
	ended := []client{n.connect("127.0.0.2", "removed"), n.connect("127.0.0.2", "renewed"), slave.connect("127.0.0.2", "removed")}
	c.removeUser("removed")
	c.user("demoted").Permissions = []string{"list"}
	c.user("renewed").Verifier = agentapi.NewVerifier("another", "salt")
	c.apply()
	for _, conn := range ended {
		assert.Contains(c, conn.ask("get k"), "closed")
	}
	assert.Equal(c, unauthorized, demoted.ask("set k 0 0 9 noreply\r\nflush_all"))
	assert.Equal(c, "CREATED", demoted.ask("lop create l 0 0 9"), "the data of a refused request is passed over")
	assert.Equal(c, "STORED", kept.ask("set k 0 0 1\r\nx"))
	assert.Equal(c, "VALUE k 0 1", slave.askOnce("app", "get k"))
	assert.Equal(c, unauthorized, slave.askOnce("", "get k"))
	assert.Equal(c, unauthorized, n.connect("127.0.0.1", "app").ask("replication switchover"))
	assert.Equal(c, "OK", n.connect("127.0.0.1", agentapi.InternalUser).ask("replication switchover"))
}

func frontRefusesBadLogins(c *cache) {
	n := c.start()
	for request, want := range map[string]string{
		"sasl auth 0\r\n":                                   "AUTH_ERROR",
		"sasl auth PLAIN 4\r\nabcd":                         "AUTH_ERROR no mechanism",
		"sasl auth SCRAM-SHA-256 4\r\nabcd":                 "AUTH_ERROR",
		"sasl auth SCRAM-SHA-256 4294967295":                "CLIENT_ERROR bad command line format",
		"sasl auth SCRAM-SHA-256 19\r\nn,a=other,n=app,r=x": "AUTH_ERROR",
		"sasl nonsense":                                     "CLIENT_ERROR bad command line format",
	} {
		conn := n.connect("127.0.0.2", "app")
		reply := conn.ask(request)
		assert.True(c, strings.HasPrefix(reply, want), "%q got %q", request, reply)
		if strings.HasPrefix(reply, "AUTH_ERROR") {
			assert.Equal(c, unauthorized, conn.ask("get k"), "after %q", request)
		}
	}
	begun := n.connect("127.0.0.2", "")
	_, err := begun.SaltOf(c.Context(), "app")
	require.NoError(c, err)
	assert.Equal(c, unauthorized, begun.ask("get k"))
	assert.Equal(c, "AUTH_ERROR authentication failure", begun.ask("sasl auth 0\r\n"), "a login cannot be ended without its proof")
}
