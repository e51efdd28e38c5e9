package wire

import "strconv"

const (
	maxPipedCommands = 500
	maxPipedBytes    = 40 * maxPipedCommands
)

// Pipe gathers the status lines of one client's piped requests into one reply, as the server does. The zero value is no pipe.
type Pipe struct {
	open, failed bool
	count        int
	statuses     []byte
}

// Open reports whether a pipe has begun and not ended.
func (p *Pipe) Open() bool { return p.open }

// Failed is true from an error until the pipe's end. Meanwhile its requests are not to be run, but passed to Skip.
func (p *Pipe) Failed() bool { return p.failed }

// Room is how many more requests the pipe takes.
func (p *Pipe) Room() int { return maxPipedCommands - p.count }

// ShowsError reports whether Answer would send an error at once.
func (p *Pipe) ShowsError(mode Mode) bool {
	return mode == AtOnce || !p.failed && (p.open || mode == Piped)
}

// Skip notes a request that was not run.
func (p *Pipe) Skip(mode Mode) {
	if mode == AtOnce {
		*p = Pipe{}
	}
}

// Answer appends what the client is to be sent for a status, which has its line break.
func (p *Pipe) Answer(to, status []byte, mode Mode) []byte {
	if p.failed {
		*p = Pipe{}
	} else if p.open || mode == Piped {
		return p.gather(to, status, mode)
	}
	if mode != AtOnce {
		return to
	}
	return append(to, status...)
}

// Abort is Answer for a status that the client must see now, and after which nothing is run.
func (p *Pipe) Abort(to, status []byte, mode Mode) []byte {
	if p.failed || !p.open && mode != Piped {
		return append(to, status...)
	}
	p.statuses = append(p.statuses, status...)
	p.count++
	return p.end(to, "PIPE_ERROR bad error\r\n", mode)
}

func (p *Pipe) gather(to, status []byte, mode Mode) []byte {
	if p.open = true; len(p.statuses)+len(status) >= maxPipedBytes {
		return p.end(to, "PIPE_ERROR memory overflow\r\n", mode)
	}
	p.statuses = append(p.statuses, status...)
	switch p.count++; {
	case IsError(status):
		return p.end(to, "PIPE_ERROR bad error\r\n", mode)
	case mode == AtOnce:
		return p.end(to, "END\r\n", mode)
	case p.Room() == 0:
		return p.end(to, "PIPE_ERROR command overflow\r\n", mode)
	}
	return to
}

func (p *Pipe) end(to []byte, trailer string, mode Mode) []byte {
	to = append(strconv.AppendInt(append(to, "RESPONSE "...), int64(p.count), 10), "\r\n"...)
	to = append(append(to, p.statuses...), trailer...)
	*p = Pipe{open: mode != AtOnce, failed: mode != AtOnce}
	return to
}
