package poll

import (
	"cmp"
	"os"
	"sync"
	"syscall"
	"time"
)

// Poller watches sockets. Only Post may be called by other goroutines than the one that calls Wait.
type Poller struct {
	kernel
	sockets []*Socket
	scratch []byte
	spares  [][]byte

	mu     sync.Mutex
	posted []func()
	bell   int
	closed bool
}

// New returns a poller without sockets.
func New() (*Poller, error) {
	p := &Poller{scratch: make([]byte, scratchSize)}
	ear, bell, err := p.open()
	if err != nil {
		return nil, err
	}
	mailbox := &mailbox{poller: p}
	p.bell = bell
	if mailbox.Socket, err = p.Adopt(ear, mailbox); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Adopt takes over a descriptor that does not block.
func (p *Poller) Adopt(fd int, handler Handler) (*Socket, error) {
	s := &Socket{poller: p, handler: handler, fd: fd}
	if missing := fd + 1 - len(p.sockets); missing > 0 {
		p.sockets = append(p.sockets, make([]*Socket, missing)...)
	}
	p.sockets[fd] = s
	if err := s.watch(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// DialUnix connects at once or not at all.
func (p *Poller) DialUnix(path string, handler Handler) (*Socket, error) {
	fd, err := dialUnix(path)
	if err != nil {
		return nil, os.NewSyscallError("connect", err)
	}
	return p.Adopt(fd, handler)
}

// Detach returns a descriptor for Adopt. The connection still has to be closed, which does not end it.
func Detach(conn syscall.Conn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = duplicate(original) })
	return fd, cmp.Or(controlErr, err)
}

// Discard closes a descriptor that is not going to be adopted.
func Discard(fd int) { _ = syscall.Close(fd) }

// Wait calls the handlers of the sockets that are ready, and what has been posted, within the timeout.
func (p *Poller) Wait(timeout time.Duration) error {
	return p.wait(timeout, func(fd int, ready interest) {
		if s := p.sockets[fd]; s != nil && ready.write && s.blocked {
			s.blocked = false
			s.handler.Writable()
		}
		if s := p.sockets[fd]; s != nil && ready.read && !s.paused {
			s.handler.Readable()
		}
	})
}

// Post has work done by Wait, or at the latest by Close. It is false if the poller is closed.
func (p *Poller) Post(work func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	if p.posted = append(p.posted, work); len(p.posted) == 1 {
		_, _ = syscall.Write(p.bell, []byte{0}) // It fails only if the bell is ringing already.
	}
	return true
}

// Close does what has been posted, and closes every socket.
func (p *Poller) Close() {
	p.deliver(true)
	for _, s := range p.sockets {
		if s != nil {
			s.Close()
		}
	}
	_ = syscall.Close(p.bell)
	p.close()
}

func (p *Poller) deliver(last bool) {
	p.mu.Lock()
	posted := p.posted
	p.posted, p.closed = nil, last
	p.mu.Unlock()
	for _, work := range posted {
		work()
	}
}

type mailbox struct {
	*Socket
	poller *Poller
}

func (m *mailbox) Writable() {}

func (m *mailbox) Readable() {
	_, _ = m.Read(scratchSize) // What matters is in posted.
	m.In = nil
	m.poller.deliver(false)
}

func (p *Poller) spare() []byte {
	last := len(p.spares) - 1
	if last < 0 {
		return nil
	}
	buffer := p.spares[last]
	p.spares = p.spares[:last]
	return buffer
}

func (p *Poller) recycle(buffer []byte) {
	if size := cap(buffer); size > 0 && size <= maxSpareSize && len(p.spares) < maxSpares {
		p.spares = append(p.spares, buffer[:0])
	}
}
