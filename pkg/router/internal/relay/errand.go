package relay

import (
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const (
	noValues = "END\r\n"

	unreachable = "SERVER_ERROR the node cannot be reached\r\n"
	unanswered  = "SERVER_ERROR the node has not answered\r\n"
	inDoubt     = "SERVER_ERROR the node has not answered, and may have made the change\r\n"
)

// errand is the part of a call that one node runs.
type errand struct {
	call           *call
	link           *link
	request, reply []byte
	queued         time.Duration

	// key is set for a get of one key, which can go to the node in one request with others.
	key []byte
	// joined is true if the next errand is in the same request.
	joined bool
	// wasLost is true once a connection has ended before its reply.
	wasLost bool
	// size counts the bytes of its reply, also if they are thrown away.
	size int
}

// addErrand uses the buffer of the one that the call had in that place before.
func (c *call) addErrand(to *link, request []byte) *errand {
	c.errands = slices.Grow(c.errands, 1)[:len(c.errands)+1]
	e := &c.errands[len(c.errands)-1]
	*e = errand{call: c, link: to, request: request, reply: e.reply[:0]}
	return e
}

// sendTo sends the whole request to one node.
func (c *call) sendTo(owner *link) {
	c.addErrand(owner, c.request)
	c.send(1)
}

// send starts so many errands. Each further one starts when another has finished.
func (c *call) send(atOnce int) {
	if c.weigh(); !c.writes && c.client != nil {
		c.client.reads++
	}
	c.relay.underWay++
	c.open = 1 // An errand can fail at once, and must not complete the call before the others have started.
	for range min(atOnce, len(c.errands)) {
		c.sendNext()
	}
	c.closeErrand()
}

// sendNext passes over the errands that fail at once.
func (c *call) sendNext() {
	for c.unsent < len(c.errands) && !c.oversized {
		e := &c.errands[c.unsent]
		if c.unsent++; !e.link.isDown() {
			c.open, e.queued = c.open+1, c.relay.now
			e.link.waiting.Push(e)
			e.link.stir()
			return
		}
		e.substitute(unreachable)
	}
}

func (c *call) closeErrand() {
	if c.open--; c.open == 0 {
		c.relay.underWay--
		c.complete()
	}
}

func (e *errand) finish() {
	e.call.sendNext()
	e.call.closeErrand()
}

// collect keeps a piece of the reply, if there is room and somebody waits for it. So many more bytes are known to follow.
func (e *errand) collect(piece []byte, more int) {
	c, coming := e.call, len(piece)+more
	if c.size+coming > smallSize {
		c.makeRoom(coming)
	}
	e.size, c.size = e.size+len(piece), c.size+len(piece)
	if (c.spoiled || c.client == nil) && c.shape != wire.Statuses { // The statuses of a run may hold a redirect.
		return
	}
	if cap(e.reply)-len(e.reply) < coming {
		e.reply = slices.Grow(e.reply, coming)
		c.weigh()
	}
	e.reply = append(e.reply, piece...)
}

// forget has the errand sent again.
func (e *errand) forget() {
	e.call.size, e.size, e.reply = e.call.size-e.size, 0, e.reply[:0]
}

// substitute answers in the node's place. A read of values gets a miss, which every client can go on with.
func (e *errand) substitute(failure string) {
	c := e.call
	if c.shape == wire.Values && !c.writes {
		failure = noValues
	}
	if e.reply = append(e.reply[:0], failure...); c.client != nil {
		c.relay.failed++
	}
}

func (e *errand) fail(failure string) {
	e.substitute(failure)
	e.finish()
}

// isNeeded is false for a read whose client has gone.
func (e *errand) isNeeded() bool {
	return e.call.client != nil || e.call.writes || e.call.verb == wire.Version
}
