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
		c.front.lane(all[i].lane).waiting.Push(&all[i])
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

// cutShort takes the statuses of a pipe's requests that have run before a redirect, and leaves the rest to be sent again.
func (e *errand) cutShort(ran []byte) {
	e.request, e.call.reply = e.call.front.parser.Skip(e.request, ran), append(e.call.reply, ran...)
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
	statuses := slices.Concat(earlier, wire.StatusesOf(reply))
	header := "RESPONSE " + strconv.Itoa(bytes.Count(statuses, []byte("\n"))) + "\r\n"
	return append(append([]byte(header), statuses...), "END\r\n"...)
}
