//go:build integration

package conformance

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xdg-go/scram"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	groupMapping = "/arcus_acl_mapping/code"
	userGroup    = "/arcus_acl/shop"
	mechanism    = "SCRAM-SHA-256"
	unauthorized = "CLIENT_ERROR unauthorized"
)

func TestSASL(t *testing.T) {
	runScenes(t, rig.SASLCommand(t), map[string]func(*scene){
		"is turned on while it runs, and never off":       turnsAuthOn,
		"joins, and exits without users":                  exitsWithoutUsers,
		"takes the right password alone":                  checksPasswords,
		"refuses a faulty exchange":                       refusesFaultyExchanges,
		"logs a connection in again without a password":   logsInAgain,
		"asks a permission of each command":               asksPermissions,
		"leaves some things open to strangers":            servesStrangers,
		"aborts on a bare scrub without the permission":   abortsOnStrangersScrub,
		"reads users again when asked":                    reloadsUsers,
		"keeps its users if it cannot read them":          keepsUsersAfterFailedRead,
		"reads users from the ensemble given at start":    readsUsersFromFirstEnsemble,
		"reads users in sessions of their own, in order":  readsUsersInOrder,
		"logs failed logins, and the others when verbose": logsSecurityEvents,
		"keeps its session when its connection drops":     keepsSessionThroughDrops,
	})
}

func (s *scene) put(name, data string) {
	s.znodes.Add(s, name)
	_, err := s.znodes.Set(s.znodes.Chroot+name, []byte(data), -1)
	require.NoError(s, err)
}

// addUser makes a user whose password is its name.
func (s *scene) addUser(name, permissions string) {
	client, err := scram.SHA256.NewClient(name, name, "")
	require.NoError(s, err)
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: "0123456789abcdef", Iters: 4096})
	require.NoError(s, err)
	encode := base64.StdEncoding.EncodeToString
	s.put(groupMapping, "shop")
	s.put(userGroup+"/"+name, permissions)
	s.put(userGroup+"/"+name+"/authPassword",
		fmt.Sprintf("%s$%d:%s$%s:%s", mechanism, keys.Iters, encode([]byte(keys.Salt)), encode(keys.StoredKey), encode(keys.ServerKey)))
}

// secured starts a server that requires logins, and has the users "admin" and "app".
func (s *scene) secured(args ...string) server {
	s.addUser("admin", "admin")
	s.addUser("app", "kv,btree")
	running, _ := s.join(append(args, "-S")...)
	return running
}

// captureLog is for the servers that start after it.
func (s *scene) captureLog() (awaitLine func(part string) (whole string)) {
	file, err := os.Create(filepath.Join(s.TempDir(), "log"))
	require.NoError(s, err)
	s.Cleanup(func() { _ = file.Close() })
	s.log = file
	return func(part string) (whole string) {
		rig.Await(s, func(c *assert.CollectT) {
			text, _ := os.ReadFile(file.Name())
			whole = string(text)
			assert.Contains(c, whole, part)
		})
		return whole
	}
}

// caller is one connection, which shares no code with the product's logins.
type caller struct {
	t    require.TestingT
	conn net.Conn
	in   *bufio.Reader
}

func (s *scene) call(running server) *caller {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 9)}}
	conn, err := dialer.DialContext(s.Context(), "tcp", rig.Loopback(running.port))
	require.NoError(s, err)
	s.Cleanup(func() { _ = conn.Close() })
	return &caller{s, conn, bufio.NewReader(conn)}
}

func (s *scene) callAs(running server, user string) *caller {
	c := s.call(running)
	require.Equal(s, "SASL_OK", c.logIn(user, user))
	return c
}

// ask sends lines and returns the lines of their replies, both joined by "|". The reply to "ready" marks their end.
func (c *caller) ask(lines string) string {
	require.NoError(c.t, c.conn.SetDeadline(time.Now().Add(rig.Patience)))
	_, err := io.WriteString(c.conn, strings.ReplaceAll(lines+"|ready|", "|", "\r\n"))
	require.NoError(c.t, err)
	var replies []string
	for {
		line, err := c.in.ReadString('\n')
		require.NoError(c.t, err, lines)
		if strings.HasSuffix(line, "READY\r\n") {
			return strings.Join(replies, "|")
		}
		replies = append(replies, strings.TrimSuffix(line, "\r\n"))
	}
}

func (c *caller) expect(lines, replies string) { assert.Equal(c.t, replies, c.ask(lines), lines) }

func (c *caller) step(mechanism, message string) string {
	return c.ask(fmt.Sprintf("sasl auth %s %d|%s", mechanism, len(message), message))
}

// logIn returns the server's last reply.
func (c *caller) logIn(user, password string) string {
	client, err := scram.SHA256.NewClient(user, password, "")
	require.NoError(c.t, err)
	exchange, challenge := client.NewConversation(), ""
	for named := mechanism; ; named = "" {
		message, err := exchange.Step(challenge)
		require.NoError(c.t, err)
		reply := c.step(named, message)
		var continues bool
		if _, challenge, continues = strings.Cut(reply, "|"); !continues {
			require.True(c.t, reply != "SASL_OK" || exchange.Valid(), "the server proves that it knows the user")
			return reply
		}
		require.Equal(c.t, fmt.Sprintf("SASL_CONTINUE %d|%s", len(challenge), challenge), reply)
	}
}

// awaitReload asks until a login ends as wanted, since a request is lost while another reload is under way.
func (s *scene) awaitReload(running server, admin *caller, user, want string) {
	rig.Await(s, func(c *assert.CollectT) {
		admin.expect("reload auth", "OK")
		probe := s.call(running)
		defer probe.conn.Close()
		assert.Equal(c, want, probe.logIn(user, user))
	})
}
