package front

import (
	"bytes"
	"fmt"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const (
	// ARCUS 1.15.0 aborts on some larger counts.
	maxPageKeys = 200
	// Pages are made to hold about this much, since clients wait behind them.
	pageBytes = 256 << 10
)

// fill copies every key to a new follower, a page at a time. Keys that are made meanwhile reach it as writes.
type fill struct {
	link   *link
	cursor string
	// pageKeys is how many keys the next page asks for, and bytes how much was read since the last.
	pageKeys, bytes int
	scanning, done  bool
	// reading counts the pages and single keys that are being read.
	reading int

	page *page
	// changing holds the keys that are being written, whose lifetimes the scan may have seen too early.
	changing map[uint64]bool
	now      time.Time
}

func (l *link) beginFill() {
	if l == nil {
		return
	}
	l.fill = &fill{link: l, cursor: "0", pageKeys: 1, bytes: pageBytes, changing: map[uint64]bool{}}
	for _, command := range l.front.flushes.remaining(l.front.now) {
		l.sendFrame(mirror.Frame{Kind: mirror.Flush, Reply: wire.Status, Payload: command})
	}
}

func (f *fill) advance() {
	switch {
	case f == nil || f.scanning || f.link.Backlog() >= busyBacklog:
	case f.done && f.reading == 0:
		f.link.fill = nil
		f.link.front.step(group.Filled{Life: f.link.life})
	case !f.done:
		f.pageKeys = max(1, min(maxPageKeys, 2*f.pageKeys, f.pageKeys*pageBytes/max(1, f.bytes)))
		f.scanning, f.bytes = true, 0
		server := f.link.front.server
		server.SetOut(fmt.Appendf(server.Out(), "scan key %s count %d\r\n", f.cursor, f.pageKeys))
		server.await(wire.Keys, f)
	}
}

func (f *fill) receive(piece wire.Piece) {
	front := f.link.front
	switch line := piece.Text(); {
	case f.link.Closed():
	case piece.Kind == wire.Header:
		f.cursor, f.page, f.now = string(wire.Word(line, 2)), &page{fill: f}, time.Now()
		f.noteChanging()
	case piece.Kind == wire.Line:
		f.take(wire.Word(line, 0), wire.Word(line, 1), wire.Word(line, 2))
	case f.page == nil:
		f.link.lose() // The follower starts again.
	default:
		if !f.page.Empty() {
			f.reading++
			front.server.SetOut(f.page.Request(front.server.Out()))
			front.server.await(wire.Values, f.page)
		}
		f.page, f.scanning, f.done = nil, false, f.cursor == "0"
	}
}

// noteChanging finds all that the server runs between the scan and the reading of its page. The key 0 stands for any.
func (f *fill) noteChanging() {
	clear(f.changing)
	front := f.link.front
	for i := range front.server.due.len() {
		switch r := front.server.due.at(i).receiver.(type) {
		case *call:
			if r.writes && r.piped == 0 {
				f.changing[r.key] = true
			}
		case *copying:
			if r.to == nil {
				f.changing[front.hash(r.Key)] = true
			}
		}
	}
}

func (f *fill) take(key, kind, secondsLeft []byte) {
	front := f.link.front
	switch {
	case len(kind) != 1:
	case bytes.Equal(kind, []byte{byte(arcus.KeyValue)}) && (len(f.changing) == 0 || !f.changing[0] && !f.changing[front.hash(key)]):
		f.page.Add(key, secondsLeft, f.now)
	default:
		front.copyKey(key, arcus.Kind(kind[0]), f.link, f)
	}
}

func (f *fill) copyBegan() { f.reading++ }

func (f *fill) copyEnded(size int) { f.reading, f.bytes = f.reading-1, f.bytes+size }

type page struct {
	mirror.Page
	fill *fill
	size int
}

func (p *page) receive(piece wire.Piece) {
	l := p.fill.link
	p.size += len(piece.Bytes)
	done := p.Take(piece, &l.front.batch)
	if l.sendBatch(); !done {
		return
	}
	l.front.config.Metrics.copiedKeys.Add(float64(p.Values))
	if p.fill.copyEnded(p.size); wire.IsError(piece.Bytes) {
		l.lose()
	}
}
