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
	store          *store
	servers        []string
	root           string
	list           string
	survivesExpiry atomic.Bool

	mu sync.Mutex
	// conn is nil while the node is paused.
	conn      *zk.Conn
	members   []string
	autoScrub *time.Timer
}

// join enters the ring or exits.
func join(s settings, items *store) *membership {
	servers, chroot, _ := strings.Cut(s.ensemble, "/")
	m := &membership{settings: s, store: items, servers: zk.FormatServers(strings.Split(servers, ","))}
	m.root = strings.TrimSuffix("/"+chroot, "/") + "/arcus"
	m.identity = identify(m.servers, s.port)
	if err := m.rejoin(); err != nil {
		exit(exitProtocol, "cannot join: %v", err)
	}
	return m
}

func (m *membership) rejoin() error {
	if !m.paused() {
		return errors.New("already a member")
	}
	conn, err := m.connect()
	if err != nil {
		return err
	}
	if m.list == "" {
		m.list, err = m.findList(conn)
	}
	if err == nil {
		data := fmt.Appendf(nil, "%dMB", m.memlimit>>20)
		_, err = conn.Create(m.list+"/"+m.entry(), data, zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
	}
	if err != nil {
		conn.Close()
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conn, m.members = conn, nil
	go m.follow(conn)
	return nil
}

func (m *membership) connect() (*zk.Conn, error) {
	established := make(chan struct{})
	establish := sync.OnceFunc(func() { close(established) })
	conn, _, err := zk.Connect(m.servers, m.sessionTimeout, zk.WithLogInfo(false), zk.WithHostProvider(&hostNames{}),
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

func (m *membership) findList(conn *zk.Conn) (string, error) {
	for _, name := range m.mappingNames() {
		codes, _, err := conn.Children(m.root + "/cache_server_mapping/" + name)
		switch {
		case errors.Is(err, zk.ErrNoNode):
			continue
		case err != nil:
			return "", err
		case len(codes) != 1:
			return "", fmt.Errorf("mapping %s has %d children, not 1", name, len(codes))
		}
		code, _, _ := strings.Cut(codes[0], "^")
		return m.root + "/cache_list/" + code, nil
	}
	return "", errors.New("no mapping names this node")
}

// follow keeps the ring current until the node pauses.
func (m *membership) follow(conn *zk.Conn) {
	for m.holds(conn) {
		entries, _, changed, err := conn.ChildrenW(m.list)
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
	m.store.deleteFunc(func(key string) bool { return current.Owner(key) != m.address() })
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
