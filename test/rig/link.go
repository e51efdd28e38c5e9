package rig

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Valve holds up one direction of a network. Nothing is lost meanwhile, as with TCP. The zero value is open.
type Valve struct {
	mu       sync.Mutex
	shutters int
	opened   chan struct{}
}

// Shut lasts until each caller has reopened the valve.
func (v *Valve) Shut() (reopen func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.shutters++; v.shutters == 1 {
		v.opened = make(chan struct{})
	}
	return sync.OnceFunc(func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.shutters--; v.shutters == 0 {
			close(v.opened)
		}
	})
}

func (v *Valve) pass(ctx context.Context) {
	v.mu.Lock()
	opened := v.opened
	v.mu.Unlock()
	if opened != nil {
		select {
		case <-opened:
		case <-ctx.Done():
		}
	}
}

// Valves returns those of a caller's connections, towards the target and back.
type Valves func(callerIP string) (forth, back *Valve)

// Link relays one address to another, through valves.
type Link struct {
	t               testing.TB
	address, target string
	valves          Valves

	mu       sync.Mutex
	refusers int
	reset    context.CancelFunc
	listener net.Listener
}

// StartLink relays until the test has been cleaned up. Nil valves never shut.
func StartLink(t testing.TB, address, target string, valves Valves) *Link {
	if valves == nil {
		valves = func(string) (forth, back *Valve) { return new(Valve), new(Valve) }
	}
	l := &Link{t: t, address: address, target: target, valves: valves}
	l.listen()
	t.Cleanup(func() { l.Reject() })
	return l
}

// Refuse closes the port until each caller has undone that. Open connections go on.
func (l *Link) Refuse() (undo func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusers++; l.refusers == 1 {
		_ = l.listener.Close()
	}
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.refusers--; l.refusers == 0 {
			l.listen()
		}
	})
}

// Reject is Refuse, and also resets the open connections.
func (l *Link) Reject() (undo func()) {
	undo = l.Refuse()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reset()
	return undo
}

func (l *Link) listen() {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", l.address)
	require.NoError(l.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	resetEarlier := l.reset
	l.listener, l.reset = listener, func() {
		if cancel(); resetEarlier != nil {
			resetEarlier()
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go l.relay(ctx, near)
		}
	}()
}

func (l *Link) relay(ctx context.Context, near net.Conn) {
	defer near.Close()
	defer context.AfterFunc(ctx, func() { abort(near) })()
	caller, _, _ := net.SplitHostPort(near.RemoteAddr().String())
	forth, back := l.valves(caller)
	forth.pass(ctx)
	if ctx.Err() != nil {
		abort(near)
		return
	}
	// A dial that is cancelled just as it succeeds would close the connection instead of resetting it.
	far, err := (&net.Dialer{Timeout: Patience}).DialContext(context.WithoutCancel(ctx), "tcp", l.target)
	if err != nil {
		back.pass(ctx)
		abort(near)
		return
	}
	defer far.Close()
	defer context.AfterFunc(ctx, func() { abort(far) })()
	var directions sync.WaitGroup
	directions.Go(func() { pour(ctx, near, forth, far) })
	pour(ctx, far, back, near)
	directions.Wait()
	if ctx.Err() != nil {
		abort(near)
		abort(far)
	}
}

// pour takes even the end of a stream through the valve, or a peer would hear of it through a partition.
func pour(ctx context.Context, from net.Conn, valve *Valve, to net.Conn) {
	data := make([]byte, 32<<10)
	for {
		n, err := from.Read(data)
		if valve.pass(ctx); ctx.Err() != nil {
			return
		}
		_, _ = to.Write(data[:n]) // The other direction tells of a failure.
		if socket, ok := to.(*net.TCPConn); ok && errors.Is(err, io.EOF) {
			_ = socket.CloseWrite()
			return
		} else if err != nil {
			abort(to)
			return
		}
	}
}

func abort(conn net.Conn) {
	if socket, ok := conn.(*net.TCPConn); ok {
		_ = socket.SetLinger(0)
	}
	_ = conn.Close()
}
