package mirror

import (
	"bytes"
	"strconv"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// Page copies many plain values with one request, for a follower that is being filled. A reply costs a server more than a
// small write, so they get none: a set that fails leaves no value behind.
type Page struct {
	request  []byte
	exptimes []int64
	// next is the place in request behind the last key that was passed.
	next     int
	commands []byte
	// Values counts those that were found.
	Values int
}

// Add takes a key and the seconds that it has left. Those must not change before the page is read.
func (p *Page) Add(key, secondsLeft []byte, now time.Time) {
	if exptime, alive := Exptime(secondsLeft, now); alive {
		p.request, p.exptimes = append(append(p.request, ' '), key...), append(p.exptimes, exptime)
	}
}

// Empty reports whether there is nothing to request.
func (p *Page) Empty() bool { return len(p.request) == 0 }

// Request appends the request, whose reply is of the shape Values.
func (p *Page) Request(to []byte) []byte {
	return append(append(append(to, "get"...), p.request...), "\r\n"...)
}

// Take returns true for the last piece of the reply.
func (p *Page) Take(piece wire.Piece, into *Batch) (done bool) {
	if piece.Kind == wire.Data {
		p.commands = append(p.commands, piece.Bytes...)
		return false
	}
	if len(p.commands) >= partSize || piece.Kind == wire.Last && len(p.commands) > 0 {
		into.Frames = Frame{Kind: Copy, Payload: p.commands}.Append(into.Frames)
		p.commands = p.commands[:0]
	}
	if piece.Kind == wire.Header {
		var digits [20]byte
		exptime := strconv.AppendInt(digits[:0], p.skipTo(wire.Word(piece.Text(), 1)), 10)
		p.commands = appendSet(p.commands, piece, string(exptime), " noreply")
		p.Values++
	}
	return piece.Kind == wire.Last
}

// skipTo passes the keys that were not found. A key that was never asked for gets a lifetime that has ended.
func (p *Page) skipTo(key []byte) (exptime int64) {
	for len(p.exptimes) > 0 {
		asked := wire.Word(p.request[p.next+1:], 0)
		exptime, p.exptimes, p.next = p.exptimes[0], p.exptimes[1:], p.next+1+len(asked)
		if bytes.Equal(asked, key) {
			return exptime
		}
	}
	return MaxRelativeSeconds + 1
}
