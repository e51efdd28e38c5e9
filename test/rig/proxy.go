package rig

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Proxy relays a loopback port to another, and can cut one client off from a server that others still reach.
type Proxy struct {
	Address string

	mu          sync.Mutex
	cut         bool
	ignoresNext bool
	conns       []net.Conn
}

// StartProxy relays to target until the test ends.
func StartProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	return StartRelay(t, func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", target) })
}

// StartRelay is StartProxy for whatever dial leads to.
func StartRelay(t testing.TB, dial func(context.Context) (net.Conn, error)) *Proxy {
	t.Helper()
	p := &Proxy{Address: Loopback(Port(t))}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", p.Address)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut(true)
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			p.relay(near, dial)
		}
	}()
	return p
}

func (p *Proxy) relay(near net.Conn, dial func(context.Context) (net.Conn, error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cut {
		_ = near.Close()
		return
	}
	if p.ignoresNext {
		p.ignoresNext, p.conns = false, append(p.conns, near)
		return
	}
	far, err := dial(context.Background())
	if err != nil {
		_ = near.Close()
		return
	}
	p.conns = append(p.conns, near, far)
	for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = pair[0].Close()
		}()
	}
}

// Cut closes every connection and, if lasting, each new one until the next call.
func (p *Proxy) Cut(lasting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = lasting
	p.closeAll()
}

// CutAndIgnoreNext closes every connection, and takes the next without ever answering it.
func (p *Proxy) CutAndIgnoreNext() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ignoresNext = true
	p.closeAll()
}

func (p *Proxy) closeAll() {
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.conns = nil
}
