package poll

import (
	"sync"
	"time"
)

// Poller watches sockets. Only Post may be called by other goroutines than the one that calls Wait.
type Poller struct {
	kernel
	pumps map[*Socket]struct{}
	// scratch is for what has just been read, and sealed for what a Cipher takes and gives.
	scratch, sealed []byte
	spares          [][]byte

	mu     sync.Mutex
	posted []func()
	closed bool
}

// New returns a poller without sockets.
func New() (*Poller, error) {
	p := &Poller{scratch: make([]byte, scratchSize), pumps: map[*Socket]struct{}{}}
	if err := p.open(); err != nil {
		return nil, err
	}
	return p, nil
}

// Wait calls the handlers of the sockets that are ready, and what has been posted, within the timeout.
func (p *Poller) Wait(timeout time.Duration) error {
	return p.wait(timeout, false, func() { p.deliver(false) })
}

// WaitForReply is Wait while something is due at any moment. As long as that tends to be so, it does not go to sleep at once.
func (p *Poller) WaitForReply(timeout time.Duration) error {
	return p.wait(timeout, true, func() { p.deliver(false) })
}

// Post has work done by Wait, or at the latest by Close. It is false if the poller is closed.
func (p *Poller) Post(work func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	if p.posted = append(p.posted, work); len(p.posted) == 1 {
		p.ring()
	}
	return true
}

// Close does what has been posted, and closes every socket.
func (p *Poller) Close() {
	p.deliver(true)
	for s := range p.pumps {
		s.Close()
	}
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
