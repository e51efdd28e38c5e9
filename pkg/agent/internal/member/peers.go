package member

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
	handshakeTimeout = time.Second
	// So many connections may be waiting to prove themselves. A further one pushes out the oldest.
	maxVisitors = 64
	// nobody answers between two lives.
	nobody group.Life = "nobody"
)

func (s *Seat) key() ([]byte, error) {
	key, err := os.ReadFile(s.KeyFile)
	if key = bytes.TrimSpace(key); err == nil && len(key) == 0 {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the mirror key from %q, which %s names: %w", s.KeyFile, agentapi.MirrorKeyFileVariable, err)
	}
	return key, nil
}

// call greets the agent at a mirror address. The connection is open unless there is an error.
func (s *Seat) call(ctx context.Context, address string, hello mirror.Hello) (*net.TCPConn, mirror.Welcome, error) {
	var welcome mirror.Welcome
	key, err := s.key()
	if err != nil {
		return nil, welcome, err
	}
	dialer := net.Dialer{Timeout: handshakeTimeout, LocalAddr: &net.TCPAddr{IP: net.ParseIP(s.Bind)}}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, welcome, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout)) // It fails only on a closed connection, as all that follows does.
	handshake, err := mirror.Shake(conn, key, true)
	if err == nil {
		err = handshake.Send(hello)
	}
	if _ = conn.SetDeadline(time.Now().Add(handshakeTimeout)); err == nil {
		err = handshake.Receive(&welcome)
	}
	tcp, _ := conn.(*net.TCPConn)
	if err != nil {
		return nil, mirror.Welcome{}, errors.Join(err, conn.Close())
	}
	return tcp, welcome, nil
}

func (l *Life) dial(ctx context.Context, dial group.Dial) {
	conn, welcome, err := l.call(ctx, dial.Member.Mirror, mirror.Hello{Member: l.self, For: dial.Member.Life, Term: dial.Term})
	dialed := group.Dialed{Dial: dial, Answered: welcome.Life, Refused: errors.Is(err, syscall.ECONNREFUSED)}
	following := dial.Term != group.Term{}
	if following && err != nil {
		l.troubles.note(&l.troubles.dialing, fmt.Errorf("reaching the master at %s: %w", dial.Member.Mirror, err))
	} else if following {
		l.troubles.note(&l.troubles.dialing, nil)
	}
	switch {
	case err != nil:
	case !following || welcome.Life != dial.Member.Life:
		_ = conn.Close()
	case l.Follow(conn, dialed) == nil:
		return
	default:
		dialed.Answered = ""
	}
	l.Step(dialed)
}

// receive answers whoever has connected to the mirror port.
func (s *Seat) receive(conn *net.TCPConn, proven func()) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))
	handshake, hello, err := s.hearOut(conn)
	if proven(); err != nil {
		return
	}
	life, welcome := s.current.Load(), mirror.Welcome{Life: nobody}
	if life != nil {
		welcome = mirror.Welcome{Life: life.self.Life, Group: life.group}
	}
	if handshake.Send(welcome) == nil && life != nil {
		if err := life.hand(conn, hello); err != nil {
			s.Log.Warn("Could not take a connection from another agent", "error", err)
		}
	}
}

func (s *Seat) hearOut(conn net.Conn) (handshake *mirror.Handshake, hello mirror.Hello, err error) {
	key, err := s.key()
	if err == nil {
		handshake, err = mirror.Shake(conn, key, false)
	}
	if err == nil {
		err = handshake.Receive(&hello)
	}
	if errors.Is(err, mirror.ErrStranger) {
		_ = handshake.TurnAway()
	}
	return handshake, hello, err
}

// visitors bounds what strangers on the mirror port cost, without letting silent ones keep members out.
type visitors struct {
	mu      sync.Mutex
	waiting []net.Conn
}

// admit returns what is to be called when the visitor has proven itself, or failed to.
func (v *visitors) admit(conn net.Conn) (done func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.waiting = append(v.waiting, conn); len(v.waiting) > maxVisitors {
		_ = v.waiting[0].Close()
		v.waiting = slices.Delete(v.waiting, 0, 1)
	}
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.waiting = slices.DeleteFunc(v.waiting, func(other net.Conn) bool { return other == conn })
	}
}
