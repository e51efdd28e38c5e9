//go:build integration

package conformance

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

func exitsWithoutUsers(s *scene) {
	assert.Equal(s, 1, s.start(s.mapped(), nil, "-S").ExitStatus(), "no mapping")
	assert.Len(s, s.znodes.List(s, cacheList), 1, "it has joined, and leaves its entry behind")
	s.put(groupMapping, "shop")
	assert.Equal(s, 1, s.start(s.mapped(), nil, "-S").ExitStatus(), "no group")

	s.znodes.Add(s, userGroup)
	running, _ := s.join("-S")
	assert.Equal(s, noUser, s.call(running).logIn("app", "app"), "an empty group will do")
}

func reloadsUsers(s *scene) {
	running := s.secured()
	admin := s.callAs(running, "admin")
	s.addUser("late", "kv")
	assert.Equal(s, noUser, s.call(running).logIn("late", "late"))
	s.put(groupMapping, "is read only once")
	s.awaitReload(running, admin, "late", "SASL_OK")

	late := s.callAs(running, "late")
	s.znodes.Remove(s, userGroup+"/late")
	s.awaitReload(running, admin, "late", noUser)
	late.expect("get k", "END")
}

func keepsUsersAfterFailedRead(s *scene) {
	awaitLine := s.captureLog()
	running := s.secured()
	s.znodes.Remove(s, userGroup)
	s.callAs(running, "admin").expect("reload auth", "OK")
	awaitLine("ACL ")
	s.callAs(running, "app")

	s.addUser("app", "kv")
	s.znodes.Add(s, userGroup+"/null")
	assert.Equal(s, 1, s.start(s.mapped(), nil, "-S").ExitStatus(), "one znode with null for its data fails the whole read")
}

func readsUsersFromFirstEnsemble(s *scene) {
	running := s.secured()
	admin := s.callAs(running, "admin")
	admin.expect("zkensemble set "+rig.StartProxy(s, s.ensemble.Servers[0]).Address, "OK")
	s.addUser("late", "kv")
	s.awaitReload(running, admin, "late", "SASL_OK")
}

// wiretap notes the reads of user znodes that pass it, a string for each connection.
type wiretap struct {
	mu       sync.Mutex
	sessions []string
}

type tappedConn struct {
	net.Conn
	tap     *wiretap
	chroot  string
	session int
	sent    []byte
}

func (c *tappedConn) Write(p []byte) (int, error) {
	const opAt, pathAt = 8, 16
	c.tap.mu.Lock()
	for c.sent = append(c.sent, p...); len(c.sent) >= 4 && len(c.sent) >= 4+int(binary.BigEndian.Uint32(c.sent)); {
		packet := c.sent[:4+binary.BigEndian.Uint32(c.sent)]
		if c.sent = c.sent[len(packet):]; strings.Contains(string(packet), c.chroot+"/arcus_acl") {
			path, watch := packet[pathAt+len(c.chroot):len(packet)-1], packet[len(packet)-1]
			c.tap.sessions[c.session] += fmt.Sprintf("%d %s %d;", binary.BigEndian.Uint32(packet[opAt:]), path, watch)
		}
	}
	c.tap.mu.Unlock()
	return c.Conn.Write(p)
}

func readsUsersInOrder(s *scene) {
	var tap wiretap
	target, chroot := s.ensemble.Servers[0], s.ensemble.Chroot
	s.ensemble.Servers = []string{rig.StartRelay(s, func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", target)
		tap.mu.Lock()
		defer tap.mu.Unlock()
		tap.sessions = append(tap.sessions, "")
		return &tappedConn{Conn: conn, tap: &tap, chroot: chroot, session: len(tap.sessions) - 1}, err
	}).Address}
	s.addUser("app", "kv")
	running, _ := s.join("-S")
	s.call(running).expect("reload auth", "OK")

	// Opcode 4 reads data, and 8 lists children. No read sets a watch.
	const table = "8 /arcus_acl/shop 0;4 /arcus_acl/shop/app 0;8 /arcus_acl/shop/app 0;4 /arcus_acl/shop/app/authPassword 0;"
	rig.Await(s, func(c *assert.CollectT) {
		tap.mu.Lock()
		defer tap.mu.Unlock()
		assert.Equal(c, []string{"", "4 /arcus_acl_mapping/code 0;", table, table}, tap.sessions)
	})
}

func keepsSessionThroughDrops(s *scene) {
	proxy := rig.StartProxy(s, s.ensemble.Servers[0])
	s.ensemble.Servers = []string{proxy.Address}
	running := s.secured("-o", "2000")
	admin, entry := s.callAs(running, "admin"), cacheList+"/"+running.entry()
	session := s.znodes.Stat(s, entry).EphemeralOwner

	proxy.Cut(true)
	admin.expect("reload auth", "OK")
	proxy.Cut(false)
	s.addUser("late", "kv")
	s.awaitReload(running, admin, "late", "SASL_OK")
	require.Equal(s, session, s.znodes.Stat(s, entry).EphemeralOwner)

	// Only a session that lives again can learn of this.
	proxy.Cut(false)
	s.znodes.Remove(s, entry)
	s.awaitPaused(rig.ConnectArcus(s, running.port))
}
