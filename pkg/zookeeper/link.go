package zookeeper

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
)

const callTimeout = 5 * time.Second

// ErrDisconnected is returned by every call once a session has lost its connection.
var ErrDisconnected = errors.New("lost the connection to ZooKeeper")

// link is one connection to one server, and the watches set on it.
type link struct {
	conn        *zk.Conn
	socket      net.Conn
	established chan struct{}
	done        chan struct{}
	establish   func()
	end         func()
	closed      atomic.Bool
	// presented has the Credentials of an Access as its keys.
	presented sync.Map

	mu      sync.Mutex
	watches map[watch]map[string]func()
}

type watch struct {
	path     string
	children bool
}

func newLink(socket net.Conn) *link {
	l := &link{
		socket:      socket,
		established: make(chan struct{}),
		done:        make(chan struct{}),
		watches:     map[watch]map[string]func(){},
	}
	l.establish = sync.OnceFunc(func() { close(l.established) })
	l.end = sync.OnceFunc(func() { close(l.done) })
	return l
}

func (l *link) releaseWhenDone() {
	<-l.done
	// A connection that is merely given up leaves its session to expire, so that a live agent can move its lock to the next.
	if !l.closed.Load() {
		_ = l.socket.Close()
	}
	l.conn.Close()
	_ = l.socket.Close() // The library may have closed it already.
}

func (l *link) handle(event zk.Event) {
	if event.Type == zk.EventSession {
		switch event.State {
		case zk.StateHasSession:
			l.establish()
		case zk.StateDisconnected, zk.StateExpired:
			l.end()
		}
		return
	}
	if event.Type != zk.EventNodeChildrenChanged {
		l.fire(watch{path: event.Path})
	}
	if event.Type == zk.EventNodeChildrenChanged || event.Type == zk.EventNodeDeleted {
		l.fire(watch{path: event.Path, children: true})
	}
}

// subscribe reports whether the watch still has to be set on the server. Setting it again on every read
// would leak: the library keeps a channel for each call until the watch fires.
func (l *link) subscribe(w watch, id string, notify func()) (unset bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if unset = l.watches[w] == nil; unset {
		l.watches[w] = map[string]func(){}
	}
	l.watches[w][id] = notify
	return unset
}

func (l *link) take(w watch) map[string]func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	subscribers := l.watches[w]
	delete(l.watches, w)
	return subscribers
}

func (l *link) fire(w watch) {
	for _, notify := range l.take(w) {
		notify()
	}
}

// call gives a library call, which has no deadline, one. A server that misses it is dropped, so that the
// next caller fails at once.
func call[T any](ctx context.Context, l *link, request func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	replies := make(chan reply, 1)
	go func() {
		value, err := request()
		replies <- reply{value, err}
	}()

	var none T
	select {
	case r := <-replies:
		if !isConnectionLoss(r.err) {
			return r.value, r.err
		}
	case <-ctx.Done():
		return none, ctx.Err()
	case <-l.done:
	case <-time.After(callTimeout):
	}
	l.end()
	return none, ErrDisconnected
}

func isConnectionLoss(err error) bool {
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, zk.ErrConnectionClosed) || errors.Is(err, zk.ErrClosing) ||
		errors.Is(err, zk.ErrNoServer) || errors.Is(err, zk.ErrSessionExpired)
}
