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
	root    string
}

func parseEnsemble(address string) ensemble {
	servers, chroot, _ := strings.Cut(address, "/")
	return ensemble{zk.FormatServers(strings.Split(servers, ",")), strings.TrimSuffix("/"+chroot, "/") + "/arcus"}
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
	conn, err := m.connect(target.servers)
	if err != nil {
		return err
	}
	if m.list == "" {
		m.list, err = m.findList(conn, target.root)
	}
	if err == nil {
		data := fmt.Appendf(nil, "%dMB", m.memlimit>>20)
		_, err = conn.Create(target.root+m.list+"/"+m.entry(), data, zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
	}
	if err != nil {
		conn.Close()
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conn, m.members = conn, nil
	go m.follow(conn, target.root+m.list)
	return nil
}

func (m *membership) connect(servers []string) (*zk.Conn, error) {
	established := make(chan struct{})
	establish := sync.OnceFunc(func() { close(established) })
	conn, _, err := zk.Connect(servers, m.sessionTimeout, zk.WithLogInfo(false), zk.WithHostProvider(&hostNames{}),
		zk.WithEventCallback(func(event zk.Event) {
			switch event.State {
			case zk.StateHasSession:
				establish()
			case zk.StateExpired:
				if !m.survivesExpiry.Load() {
					exit(exitTempFail, "the ZooKeeper session has expired")
				}
				go m.pause()
			}
		}))
	if err != nil {
		return nil, err
	}
	select {
	case <-established:
		return conn, nil
	case <-time.After(m.sessionTimeout):
		conn.Close()
		return nil, errors.New("no ZooKeeper server answers")
	}
}

func (m *membership) findList(conn *zk.Conn, root string) (string, error) {
	for _, name := range m.mappingNames() {
		codes, _, err := conn.Children(root + "/cache_server_mapping/" + name)
		switch {
		case errors.Is(err, zk.ErrNoNode):
			continue
		case err != nil:
			return "", err
		case len(codes) != 1:
			return "", fmt.Errorf("mapping %s has %d children, not 1", name, len(codes))
		}
		code, _, _ := strings.Cut(codes[0], "^")
		return "/cache_list/" + code, nil
	}
	return "", errors.New("no mapping names this node")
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
	m.store.sweep(func(key string) bool { return current.Owner(key) != m.address() })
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

// hostNames leaves names to be resolved at each attempt, as the real server's library does.
type hostNames struct {
	names []string
	tries int
}

func (h *hostNames) Init(names []string) error {
	h.names = names
	return nil
}

func (h *hostNames) Next() (server string, retryStart bool) {
	h.tries++
	return h.names[h.tries%len(h.names)], h.tries > len(h.names)
}

func (h *hostNames) Connected() { h.tries = 0 }
func (h *hostNames) Len() int   { return len(h.names) }
