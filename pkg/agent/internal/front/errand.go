package front

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// errand is the part of a call that one other front runs.
type errand struct {
	call           *call
	lane           Lane
	request, reply []byte
	shape          wire.Shape
}

// errands is a relayed call's state.
type errands struct {
	all  []errand
	left int
	// merge is nil for one errand whose reply is the call's.
	merge func(c *call, replies [][]byte) []byte
	// memory is that of the replies.
	memory int
}

func (c *call) relay(merge func(*call, [][]byte) []byte, all ...errand) {
	if c.errands = (errands{all: all, left: len(all), merge: merge}); !c.writes {
		c.counted = true
		c.client.reads++
	}
	c.weigh()
	c.front.config.Metrics.relayedRequests.Inc()
	for i := range all {
		all[i].call = c
		c.front.lane(all[i].lane).waiting.push(&all[i])
	}
}

func (e *errand) collect(piece wire.Piece) {
	c, before := e.call, cap(e.reply)
	if c.client == nil && piece.Kind != wire.Last && e.shape != wire.Statuses { // A pipe's statuses may hold a redirect.
		return
	}
	if e.reply = append(e.reply, piece.Bytes...); cap(e.reply) != before && c.client != nil {
		c.errands.memory += cap(e.reply) - before
		c.weigh()
		c.client.account()
		c.front.enforceCeiling()
	}
}

// redirection returns the master that the reply names, and how many requests of a pipe had run by then.
func (e *errand) redirection() (master string, ran int) {
	line := e.reply
	if e.shape == wire.Statuses && bytes.HasPrefix(line, []byte("RESPONSE ")) {
		// It is the last status, in front of the trailer.
		if lines := slices.Collect(bytes.Lines(line)); len(lines) >= 3 && len(lines)-3 < e.call.piped-bytes.Count(e.call.reply, []byte("\n")) {
			ran, line = len(lines)-3, lines[len(lines)-2]
		}
	}
	if !bytes.HasPrefix(line, []byte("SWITCHOVER ")) && !bytes.HasPrefix(line, []byte("REPL_SLAVE ")) {
		return "", 0
	}
	return string(wire.Word(bytes.TrimSpace(line), 1)), ran
}

// cutShort takes the replies to the requests of a pipe that have run, and leaves the rest to be sent again.
func (e *errand) cutShort(ran int) {
	lines := slices.Collect(bytes.Lines(e.reply))
	for i := range ran {
		_, _, e.request = e.call.front.parse(e.request)
		e.call.reply = append(e.call.reply, lines[1+i]...)
	}
	e.reply = e.reply[:0]
}

func (e *errand) fail(why string) {
	e.reply = append(e.reply[:0], "SERVER_ERROR "+why+"\r\n"...)
	e.finish()
}

func (e *errand) finish() {
	c := e.call
	if c.errands.left--; c.errands.left > 0 || c.client == nil {
		return
	}
	if merge := c.errands.merge; merge != nil {
		replies := make([][]byte, len(c.errands.all))
		for i, part := range c.errands.all {
			replies[i] = part.reply
		}
		c.reply = merge(c, replies)
	} else {
		c.reply = joinStatuses(c.reply, e.reply)
	}
	c.errands, c.long = errands{}, bytes.IndexByte(c.reply, '\n') < len(c.reply)-1
	if c.weigh(); !c.writes {
		c.client.replySize = len(c.reply)
	}
	c.complete()
}

// joinStatuses returns the reply to a pipe, some of whose requests may have got their statuses from a former master.
func joinStatuses(earlier, reply []byte) []byte {
	if len(earlier) == 0 {
		return reply
	}
	rest := call{reply: reply, long: bytes.HasPrefix(reply, []byte("RESPONSE "))}
	statuses := slices.Concat(earlier, rest.statuses())
	header := "RESPONSE " + strconv.Itoa(bytes.Count(statuses, []byte("\n"))) + "\r\n"
	return append(append([]byte(header), statuses...), "END\r\n"...)
}
