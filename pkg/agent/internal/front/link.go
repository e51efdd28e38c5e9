package front

import (
	"encoding/json"
	"net"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
	"github.com/arcus-operator/arcus-operator/pkg/internal/poll"
)

const (
	linkReadSize = 128 << 10
	// A follower takes no more frames while its server has this much to read.
	maxApplyBacklog = 256 << 10
)

// link is the connection between a master and one follower, on either side.
type link struct {
	*poll.Socket
	front *Front
	life  group.Life
	// toMaster is true on the follower's side.
	toMaster bool

	feeding
	following
}

// Follow takes over a connection that this member has opened to its master.
func (f *Front) Follow(conn *net.TCPConn, dialed group.Dialed) error {
	return f.adopt(conn, func(fd int) {
		if f.addLink(fd, dialed.Answered, true) == nil {
			dialed.Dial.Term = group.Term{}
		}
		f.step(dialed)
	})
}

// Lead takes over a connection from a member that wants to follow this one.
func (f *Front) Lead(conn *net.TCPConn, linked group.Linked) error {
	return f.adopt(conn, func(fd int) {
		if l := f.addLink(fd, linked.Member.Life, false); l != nil {
			f.step(linked)
			for i := 0; i < len(f.inherited) && l.fill == nil && !l.Closed(); i++ {
				l.dispel([]byte(f.inherited[i]))
			}
		}
	})
}

// addLink returns nil if there is a link to that member already, whose end has yet to be seen.
func (f *Front) addLink(fd int, life group.Life, toMaster bool) *link {
	if f.ended || f.linkTo(life) != nil {
		poll.Discard(fd)
		return nil
	}
	l := &link{front: f, life: life, toMaster: toMaster}
	var err error
	if l.Socket, err = f.poller.Adopt(fd, l); err != nil {
		return nil
	}
	f.links = append(f.links, l)
	return l
}

// linkTo may return nil, which can be sent to, closed and filled in vain.
func (f *Front) linkTo(life group.Life) *link {
	for _, l := range f.links {
		if l.life == life {
			return l
		}
	}
	return nil
}

func (l *link) send(message group.Message) {
	if l != nil {
		text, _ := json.Marshal(message) // It holds only numbers and flags.
		l.sendFrame(mirror.Frame{Kind: mirror.Control, Payload: text})
	}
}

func (l *link) sendFrame(frame mirror.Frame) {
	if !l.Closed() {
		l.SetOut(frame.Append(l.Out()))
	}
}

func (l *link) Writable() {}

func (l *link) Readable() {
	_, err := l.Read(linkReadSize)
	for !l.Closed() && !l.front.ended && err == nil {
		var frame mirror.Frame
		var size int
		if frame, size, err = mirror.Cut(l.In); size == 0 {
			break
		}
		l.In = l.In[size:]
		err = l.take(frame)
	}
	if l.Keep(); err != nil {
		l.lose()
	}
}

func (l *link) take(frame mirror.Frame) error {
	if frame.Kind != mirror.Control {
		if l.toMaster {
			return l.apply(frame)
		}
		return l.hear(frame)
	}
	received := group.Received{From: l.life}
	if err := json.Unmarshal(frame.Payload, &received.Message); err != nil {
		return err
	}
	if l.toMaster && received.Message.Ping != nil {
		l.pinged(received)
	} else {
		l.front.step(received)
	}
	return nil
}

func (l *link) flush() {
	if !l.toMaster && l.marked < l.front.position {
		l.mark()
	}
	if l.Pause(l.toMaster && l.front.server.Backlog() > maxApplyBacklog); l.Flush() != nil {
		l.lose()
	}
}

// lose ends a link that the state machine still counts on.
func (l *link) lose() {
	if !l.Closed() {
		l.close()
		l.front.step(group.Unlinked{Life: l.life})
	}
}

func (l *link) close() {
	if l == nil || l.Closed() {
		return
	}
	l.Close()
	l.front.links = slices.DeleteFunc(slices.Clone(l.front.links), func(other *link) bool { return other == l })
	if l.partial != nil {
		l.front.correct(l.partial)
	}
}
