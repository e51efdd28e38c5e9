// Package poll serves many sockets from one goroutine. A proxy's cost is its system calls and the waking of goroutines:
// here all that has arrived is read in one round, and each socket is then written to once. An idle socket has no buffer.
package poll

import (
	"errors"
	"io"
	"syscall"
)

const (
	scratchSize = 256 << 10
	// Emptied buffers wait for the next socket that needs one, within these limits.
	maxSpares, maxSpareSize = 64, 64 << 10
)

// Handler is told when its socket can be used. It may be told so in vain.
type Handler interface {
	Readable()
	Writable()
}

// Socket is a connection whose calls never wait. It belongs to the goroutine that calls Wait.
type Socket struct {
	// In is what has been read and not consumed.
	In []byte

	poller  *Poller
	handler Handler
	fd      int
	// kept is the array behind In, unless that is the poller's scratch space.
	kept []byte
	out  []byte
	sent int

	paused, blocked bool
	watched         interest
}

type interest struct{ read, write bool }

// Read adds up to limit bytes to In, which may then be borrowed from the poller: call Keep before another socket reads.
func (s *Socket) Read(limit int) (int, error) {
	room := s.poller.scratch[:min(limit, scratchSize)]
	n, err := syscall.Read(s.fd, room)
	switch {
	case errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	case len(s.In) == 0:
		s.Keep()
		s.In = room[:n]
	default:
		if cap(s.In)-len(s.In) < n {
			s.In = append(s.kept[:0], s.In...)
		}
		grows := cap(s.In)-len(s.In) < n
		if s.In = append(s.In, room[:n]...); grows {
			s.kept = s.In
		}
	}
	return n, nil
}

// Keep makes what is left of In the socket's own.
func (s *Socket) Keep() {
	switch {
	case len(s.In) == 0:
		s.poller.recycle(s.kept)
		s.In, s.kept = nil, nil
	case s.kept == nil:
		s.kept = append([]byte(nil), s.In...)
		s.In = s.kept
	}
}

// Out returns what waits to be written, for appending to and passing to SetOut.
func (s *Socket) Out() []byte {
	if s.out == nil {
		s.out = s.poller.spare()
	}
	return s.out
}

// SetOut takes the result of appending to Out.
func (s *Socket) SetOut(out []byte) { s.out = out }

// Queue adds to what waits to be written.
func (s *Socket) Queue(data []byte) { s.out = append(s.Out(), data...) }

// Backlog is how many bytes wait to be written.
func (s *Socket) Backlog() int { return len(s.out) - s.sent }

// Memory is the size of the socket's buffers.
func (s *Socket) Memory() int { return cap(s.kept) + cap(s.out) }

// Flush writes what the kernel takes. The handler is told when it takes more.
func (s *Socket) Flush() error {
	if s.Backlog() > 0 && !s.blocked {
		n, err := syscall.Write(s.fd, s.out[s.sent:])
		if err != nil && !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EINTR) {
			return err
		}
		s.sent += max(n, 0)
		s.blocked = s.Backlog() > 0
	}
	if left := s.Backlog(); left == 0 {
		s.poller.recycle(s.out)
		s.out, s.sent = nil, 0
	} else if s.sent > left {
		s.out, s.sent = append(s.out[:0], s.out[s.sent:]...), 0
	}
	return s.watch()
}

// Pause stops or resumes the calls of Readable, from the next Flush on.
func (s *Socket) Pause(paused bool) { s.paused = paused }

// Paused returns what was last given to Pause.
func (s *Socket) Paused() bool { return s.paused }

// CloseWrite tells the other side that nothing more follows.
func (s *Socket) CloseWrite() error { return syscall.Shutdown(s.fd, syscall.SHUT_WR) }

// Closed reports whether Close has been called.
func (s *Socket) Closed() bool { return s.fd < 0 }

// Close drops whatever has not been written. It may be called again.
func (s *Socket) Close() {
	if s.Closed() {
		return
	}
	s.paused, s.blocked = true, false
	_ = s.watch() // Closing the descriptor does the same, unless a child that is being started holds a copy.
	s.poller.sockets[s.fd] = nil
	_ = syscall.Close(s.fd)
	s.fd, s.kept, s.out, s.sent = -1, nil, nil, 0
	s.In = s.In[len(s.In):]
}

func (s *Socket) watch() error {
	wanted := interest{read: !s.paused, write: s.blocked}
	if wanted == s.watched || s.Closed() {
		return nil
	}
	err := s.poller.watch(s.fd, s.watched, wanted)
	s.watched = wanted
	return err
}
