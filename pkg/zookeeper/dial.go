package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-zookeeper/zk"
)

const (
	connectTimeout = 3 * time.Second
	sessionTimeout = 10 * time.Second
	maxReplySize   = 4 << 20
	// The names of half a million children fit into this.
	maxBulkReplySize = 32 << 20
	// A request has a path and an ACL beside its data.
	requestOverhead = 1 << 20
)

var errNotServing = errors.New("not serving ZooKeeper clients")

// Dialer opens a TCP connection to host:port.
type Dialer func(ctx context.Context, server string) (net.Conn, error)

// DialDirect is the Dialer of a process that shares a network with the ensemble.
func DialDirect(ctx context.Context, server string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", server)
}

// Dial opens a session with any one server. The text of its error stays the same while the cause does.
func Dial(ctx context.Context, address Address, dial Dialer) (*Session, error) {
	return DialWithLeeway(ctx, 0, address, dial)
}

// DialWithLeeway is Dial over a slow way, on which each server gets so much longer.
func DialWithLeeway(ctx context.Context, leeway time.Duration, address Address, dial Dialer) (*Session, error) {
	return dialAny(ctx, leeway, address, dial, 0)
}

func dialAny(ctx context.Context, leeway time.Duration, address Address, dial Dialer, largestZnode int) (*Session, error) {
	failures := make([]string, len(address.Servers))
	for _, i := range rand.Perm(len(address.Servers)) {
		link, err := connect(ctx, connectTimeout+leeway, address.Servers[i], dial, largestZnode)
		if err == nil {
			return &Session{link: link, chroot: address.Chroot}, nil
		}
		failures[i] = fmt.Sprintf("%s: %s", address.Servers[i], cause(err))
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

func connect(ctx context.Context, timeout time.Duration, server string, dial Dialer, largestZnode int) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	socket, err := dial(ctx, server)
	if err != nil {
		return nil, err
	}
	l, buffers := newLink(socket), zk.WithMaxBufferSize(maxReplySize)
	if largestZnode > 0 {
		buffers = func(conn *zk.Conn) {
			zk.WithMaxConnBufferSize(largestZnode + requestOverhead)(conn)
			zk.WithMaxBufferSize(maxBulkReplySize)(conn)
		}
	}
	l.conn, _, err = zk.Connect([]string{server}, sessionTimeout,
		zk.WithHostProvider(&oneServer{name: server}),
		zk.WithDialer(dialOnce(socket)),
		zk.WithEventCallback(l.handle),
		zk.WithLogger(log.New(io.Discard, "", 0)),
		buffers)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	go l.releaseWhenDone()
	select {
	case <-l.established:
		return l, nil
	case <-l.done:
		return nil, errNotServing
	case <-ctx.Done():
		l.end()
		return nil, ctx.Err()
	}
}

// cause drops the source ports and resolver addresses that differ from one attempt to the next.
func cause(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name does not resolve"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "no answer"
	}
	return err.Error()
}

// dialOnce keeps the library from reconnecting by itself. It would present its last zxid, which an
// ensemble that came back empty refuses for ever.
func dialOnce(socket net.Conn) zk.Dialer {
	var used atomic.Bool
	return func(string, string, time.Duration) (net.Conn, error) {
		if used.Swap(true) {
			return nil, net.ErrClosed
		}
		return socket, nil
	}
}

// oneServer replaces the library's host provider, which resolves names by itself.
type oneServer struct {
	name  string
	tried bool
}

func (*oneServer) Init([]string) error { return nil }
func (*oneServer) Connected()          {}
func (*oneServer) Len() int            { return 1 }

func (s *oneServer) Next() (server string, retryStart bool) {
	retryStart, s.tried = s.tried, true
	return s.name, retryStart
}
