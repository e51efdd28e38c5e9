package main

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/test/internal/handshake"
)

func connect(servers []string, timeout time.Duration, onExpiry func()) (*zk.Conn, error) {
	established := make(chan struct{})
	establish := sync.OnceFunc(func() { close(established) })
	conn, _, err := zk.Connect(servers, timeout, zk.WithLogInfo(false), zk.WithHostProvider(&hostNames{}),
		zk.WithDialer(dialWithPatience(timeout/time.Duration(3*len(servers)))), // As the real server's library has it.
		zk.WithEventCallback(func(event zk.Event) {
			switch event.State {
			case zk.StateHasSession:
				establish()
			case zk.StateExpired:
				onExpiry()
			}
		}))
	if err != nil {
		return nil, err
	}
	select {
	case <-established:
		return conn, nil
	case <-time.After(timeout):
		conn.Close()
		return nil, errors.New("no ZooKeeper server answers")
	}
}

func dialWithPatience(patience time.Duration) zk.Dialer {
	return func(network, server string, timeout time.Duration) (net.Conn, error) {
		socket, err := net.DialTimeout(network, server, timeout)
		if err != nil {
			return nil, err
		}
		return handshake.Limit(socket, patience), nil
	}
}

func exitOnExpiry() { exit(exitTempFail, "the ZooKeeper session has expired") }

// findMapping returns the one child of the node's mapping.
func (id identity) findMapping(conn *zk.Conn, root string) (string, error) {
	for _, name := range id.mappingNames() {
		children, _, err := conn.Children(root + "/cache_server_mapping/" + name)
		switch {
		case errors.Is(err, zk.ErrNoNode):
			continue
		case err != nil:
			return "", err
		case len(children) != 1:
			return "", fmt.Errorf("mapping %s has %d children, not 1", name, len(children))
		}
		return children[0], nil
	}
	return "", errors.New("no mapping names this node")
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
