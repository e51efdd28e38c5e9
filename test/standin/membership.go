package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// membership is the node's life in ZooKeeper.
type membership struct {
	settings
	identity
	store *store
	// list is below the chroot. The real server never looks for it again.
	list           string
	survivesExpiry atomic.Bool

	mu sync.Mutex
	// conn is nil while the node is paused.
	conn *zk.Conn
	// next is where the node joins next.
	next      ensemble
	members   []string
	autoScrub *time.Timer
}

type ensemble struct {
	servers []string
	chroot  string
}

func (e ensemble) root() string { return e.chroot + "/arcus" }

func parseEnsemble(address string) ensemble {
	servers, chroot, _ := strings.Cut(address, "/")
	return ensemble{zk.FormatServers(strings.Split(servers, ",")), strings.TrimSuffix("/"+chroot, "/")}
}

func (m *membership) redirect(address string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	// The real server takes a chroot for a part of the last port.
	if m.conn == nil || strings.Contains(address, "/") {
		return false
	}
	m.next = parseEnsemble(address)
	return true
}

// join enters the ring or exits.
func join(s settings, items *store) *membership {
	m := &membership{settings: s, store: items, next: parseEnsemble(s.ensemble)}
	m.identity = identify(m.next.servers, s.port)
	if err := m.rejoin(); err != nil {
		exit(exitProtocol, "cannot join: %v", err)
	}
	return m
}

func (m *membership) rejoin() error {
	if !m.paused() {
		return errors.New("already a member")
	}
	m.mu.Lock()
	target := m.next
	m.mu.Unlock()
	conn, err := connect(target.servers, m.sessionTimeout, m.onExpiry)
	if err != nil {
		return err
	}
	if m.list == "" {
		var child string
		if child, err = m.findMapping(conn, target.root()); err == nil {
			code, _, _ := strings.Cut(child, "^")
			m.list = "/cache_list/" + code
		}
	}
	if err == nil {
		data := fmt.Appendf(nil, "%dMB", m.memlimit>>20)
		_, err = conn.Create(target.root()+m.list+"/"+m.entry(), data, zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
	}
	if err != nil {
		conn.Close()
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conn, m.members = conn, nil
	go m.follow(conn, target.root()+m.list)
	return nil
}

func (m *membership) onExpiry() {
	if !m.survivesExpiry.Load() {
		exitOnExpiry()
	}
	go m.pause()
}

// follow keeps the ring current until the node pauses.
func (m *membership) follow(conn *zk.Conn, list string) {
	for m.holds(conn) {
		entries, _, changed, err := conn.ChildrenW(list)
		if err != nil && !errors.Is(err, zk.ErrNoNode) {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		for i := range entries {
			entries[i], _, _ = strings.Cut(entries[i], "-")
		}
		if !m.setMembers(conn, entries) {
			log.Print("this node is no longer in the cache list: pausing")
			m.pause()
			return
		}
		<-changed
	}
}

func (m *membership) setMembers(conn *zk.Conn, members []string) (included bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conn != conn {
		return true
	}
	isNew := func(member string) bool { return !slices.Contains(m.members, member) }
	if m.members != nil && slices.ContainsFunc(members, isNew) {
		if m.autoScrub != nil {
			m.autoScrub.Stop()
		}
		m.autoScrub = time.AfterFunc(m.sessionTimeout, func() {
			if !m.paused() {
				m.scrub()
			}
		})
	}
	m.members = members
	return slices.Contains(members, m.address())
}

func (m *membership) scrub() {
	m.mu.Lock()
	current := ring.New(m.members)
	m.mu.Unlock()
	m.store.sweep(func(key string) bool { return !isReserved(key) && current.Owner(key) != m.address() })
}

func (m *membership) pause() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conn != nil {
		m.conn.Close()
		m.conn = nil
	}
}

func (m *membership) paused() bool { return m.holds(nil) }

func (m *membership) holds(conn *zk.Conn) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.conn == conn
}
