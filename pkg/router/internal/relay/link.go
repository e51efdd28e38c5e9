package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/internal/fifo"
	"github.com/arcus-operator/arcus-operator/pkg/internal/poll"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
	"github.com/arcus-operator/arcus-operator/pkg/router/internal/greet"
)

const (
	// A node that has refused a connection is tried again after this long.
	redialDelay = 100 * time.Millisecond
	// A node that has been asked nothing for this long is asked for its version, so that its loss is known before a client meets it.
	probeInterval = 2 * time.Second
	// A server begins to ask for logins some time after it is told to. A connection from before would get its pod restarted.
	anonymousLifetime = 5 * time.Second
)

var errNoNode = errors.New("the ring lists no node for it")

// link is the way to one shard. It sends its errands in order.
type link struct {
	// Socket is nil while there is no connection.
	*poll.Socket
	relay   *Relay
	shard   string
	grouped bool
	// retired is true once the shard has left the ring.
	retired   bool
	isStirred bool

	// listed is the node or master in the ring, named one that a redirect has given since, and address where the connection leads.
	listed, named, address string
	node                   greet.Node
	// outdated is true if the connection has to give way to one with another login.
	outdated bool
	// stopDial is nil unless a connection is being made.
	stopDial             context.CancelFunc
	dialAgain, connected time.Duration
	// trouble is why the last attempt has failed, and troubled since when all have.
	trouble  error
	troubled time.Duration

	waiting, sent fifo.Queue[*errand]
	scanner       wire.Scanner
	// heard is when the node last showed that it works, or was given its first errand after a rest.
	heard time.Duration
}

// list keeps to the present master while the ring shows two.
func (l *link) list(masters []string) {
	if slices.Contains(masters, l.listed) || len(masters) == 0 && l.listed == "" {
		l.stir()
		return
	}
	if l.listed = ""; len(masters) > 0 {
		l.listed, l.named, l.trouble = masters[0], "", nil
	}
	l.stir()
}

func (l *link) target() string { return cmp.Or(l.named, l.listed) }

// isDown is true while errands fail at once. A group gets time to find a master.
func (l *link) isDown() bool {
	return l.trouble != nil && (!l.grouped || l.relay.now-l.troubled >= l.relay.Timeout)
}

func (l *link) takesErrands() bool { return l.address == l.target() && !l.outdated }

func (l *link) stir() {
	if !l.isStirred {
		l.isStirred = true
		l.relay.stirredLinks.Push(l)
	}
}

func (l *link) Writable() {
	l.relay.readClock()
	l.heard = l.relay.now
	l.stir()
}

// settle changes the connection only when it has no reply to come, so that nothing overtakes what was sent on it.
func (l *link) settle() {
	l.isStirred = false
	isDone := l.retired && l.waiting.Len() == 0
	if l.Socket != nil && l.sent.Len() == 0 && (isDone || !l.takesErrands()) {
		l.Close()
		l.Socket, l.dialAgain = nil, 0
	}
	if l.Socket == nil {
		l.connect()
		return
	}
	for again := true; again; again = l.maySend() {
		l.sendWaiting()
		if err := l.Flush(); err != nil {
			l.lose(err)
			return
		}
	}
}

func (l *link) connect() {
	r, target := l.relay, l.target()
	if target == "" {
		l.noteTrouble(errNoNode, r.now)
	}
	// A plain node that has left would take a late write for a key that is another's by now.
	for l.waiting.Len() > 0 && (l.isDown() || l.retired && !l.grouped || r.now-l.waiting.At(0).queued > r.Timeout) {
		l.waiting.Pop().fail(unreachable)
	}
	isDone := l.retired && l.waiting.Len() == 0
	if l.stopDial != nil && (isDone || target != l.address) {
		l.stopDial()
		l.stopDial = nil
	}
	switch {
	case isDone:
		r.links = slices.DeleteFunc(r.links, func(other *link) bool { return other == l })
	case l.stopDial == nil && target != "" && (target != l.address || r.now >= l.dialAgain):
		l.dial(target)
	}
}

func (l *link) dial(address string) {
	r, began := l.relay, l.relay.now
	wanted, stop := context.WithCancel(context.Background())
	l.address, l.stopDial, l.outdated = address, stop, false
	go func() {
		ctx, cancel := context.WithTimeout(wanted, r.Timeout)
		defer cancel()
		conn, node, err := r.Dial(ctx, address)
		discard := func() {
			if err == nil {
				_ = conn.Close()
			}
		}
		if !r.post(func() {
			if wanted.Err() != nil {
				discard()
			} else if stop(); l.adopt(conn, node, err) != nil {
				l.named = ""
				l.noteTrouble(fmt.Errorf("%s: %w", address, cmp.Or(err, net.ErrClosed)), began)
			}
		}) {
			discard()
		}
	}()
}

func (l *link) adopt(conn net.Conn, node greet.Node, dialErr error) (err error) {
	r := l.relay
	l.stir()
	if l.stopDial, l.dialAgain = nil, r.now+redialDelay; dialErr != nil {
		return dialErr
	}
	if l.Socket, err = r.poller.AdoptConn(conn, l); err != nil {
		return err
	}
	if l.trouble != nil {
		r.Log.Info("A node answers again", "shard", l.shard, "address", l.address)
	}
	l.node, l.trouble, l.scanner, l.connected, l.heard = node, nil, wire.Scanner{}, r.now, r.now
	r.adoptOldestNode()
	return nil
}

func (l *link) noteTrouble(err error, since time.Duration) {
	if l.trouble == nil {
		if l.troubled = since; l.shard != "" {
			l.relay.Log.Warn("A node cannot be reached", "shard", l.shard, "error", err)
		}
	}
	l.trouble = err
}

// hangUp has the errands that mayRepeat lets through sent again, before those that wait. The others fail.
func (l *link) hangUp(mayRepeat func(*errand) bool) {
	l.Abort()
	l.Socket = nil
	l.stir()
	var lost []*errand
	for range l.sent.Len() {
		if e := l.sent.Pop(); mayRepeat(e) {
			e.forget()
			l.sent.Push(e)
		} else {
			lost = append(lost, e)
		}
	}
	for l.waiting.Len() > 0 {
		l.sent.Push(l.waiting.Pop())
	}
	l.waiting, l.sent = l.sent, l.waiting
	for _, e := range lost {
		if e.call.writes {
			e.fail(inDoubt)
		} else {
			e.fail(unanswered)
		}
	}
}

// lose never repeats a write, since it may have run.
func (l *link) lose(cause error) {
	if l.sent.Len() > 0 {
		l.relay.Log.Warn("Lost the connection to a node", "shard", l.shard, "address", l.address, "requests", l.sent.Len(), "error", cause)
	}
	l.hangUp(func(e *errand) bool { return e.call.mayBeRepeated() })
}

func (r *Relay) tendLinks() {
	for _, l := range r.links {
		l.tend()
	}
}

func (l *link) tend() {
	r := l.relay
	switch silence := r.now - l.heard; {
	case l.Socket == nil:
		l.stir()
	case l.sent.Len() > 0 && silence > r.Timeout:
		err := fmt.Errorf("%s has not answered for %s", l.address, r.Timeout)
		if l.address == l.target() {
			l.noteTrouble(err, l.heard)
		}
		l.named = ""
		l.lose(err)
	case !l.node.OffersLogin && r.Users != nil && r.Users.Required && r.now-l.connected > anonymousLifetime:
		l.outdated = true
		l.stir()
	case l.sent.Len() == 0 && silence > probeInterval:
		probe := r.blankCall()
		probe.verb, probe.shape, probe.request = wire.Version, wire.Status, append(probe.request, "version\r\n"...)
		probe.sendTo(l)
	}
}

// RenewConnections has each connection to a node replaced, without a request failing.
func (r *Relay) RenewConnections() {
	r.await(func() {
		for _, l := range r.links {
			l.outdated = true
			l.stir()
		}
	})
}

func (r *Relay) stopDialing() {
	for _, l := range r.links {
		if l.stopDial != nil {
			l.stopDial()
		}
	}
}
