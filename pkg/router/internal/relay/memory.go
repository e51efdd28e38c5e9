package relay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/internal/fifo"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// Memory is shared out in four steps, each for when the one before has not been enough:
//
//  1. A client has only as many requests under way as their replies are likely to fit into its allowance.
//  2. A large reply that finds no room is thrown away, and read again later. That, and a large request, wait their turn for room.
//  3. Over the budget every client gets one request at a time. Those that hold memory and make no progress are cut off.
//  4. Over the ceiling whoever holds most is.
const (
	maxCalls  = 128
	allowance = 2 << 20
	// A new client's replies are taken to have this size.
	firstReplySize = 64 << 10
	// No request or reply of up to smallSize waits for room. Over the budget, input is read by crampedSize.
	smallSize, crampedSize = 16 << 10, 2 << 10
	hoardingTime           = time.Second
)

// budget is the memory of all requests and replies.
type budget struct {
	buffered int
	// admissions counts the large requests and replies that have been given room, and hungry has the clients that wait for that.
	admissions int
	hungry     fifo.Queue[*client]

	spares     []*call
	spareBytes int
}

// share is one client's part of the budget.
type share struct {
	// held is the memory of its socket, and weight that of its calls.
	held, weight int
	// replySize is what its next read is expected to bring.
	replySize int
	// hunger is 0 unless it waits for so much room. Its turn has come while fed is true.
	hunger int
	fed    bool
	// admitted is true while it has room for the request that is arriving, which will have the size awaited.
	admitted bool
	awaited  int
}

func (r *Relay) isOverBudget() bool { return r.buffered > r.BufferBytes }

// fits leaves a quarter of the budget to small requests.
func (r *Relay) fits(size int) bool { return r.buffered+size <= r.BufferBytes/4*3 }

func (c *client) account() {
	held := c.Memory()
	c.relay.buffered, c.held = c.relay.buffered+held-c.held, held
}

func (c *call) charge(bytes int) {
	if c.weight, c.relay.buffered = c.weight+bytes, c.relay.buffered+bytes; c.client != nil {
		c.client.weight += bytes
	}
}

func (c *call) weigh() {
	buffers := cap(c.request) + cap(c.own)
	all := c.errands[:cap(c.errands)]
	for i := range all {
		if buffers += errandOverhead + cap(all[i].reply); c.merge != nil {
			buffers += cap(all[i].request)
		}
	}
	c.charge(callOverhead + max(buffers, c.reserved) - c.weight)
}

// hasRoom makes the requests of a pipe wait for those before them, since an error among those cancels the rest.
func (c *client) hasRoom() bool {
	if c.Backlog() >= maxBacklog || c.calls == 0 {
		return c.Backlog() < maxBacklog
	}
	return c.alone == nil && !c.piping && c.deferred == 0 && c.calls < maxCalls &&
		c.weight+(c.reads+1)*c.replySize < allowance/2 && !c.relay.isOverBudget()
}

func (c *client) readSize() int {
	switch {
	case c.admitted && c.awaited > len(c.In):
		return c.awaited - len(c.In)
	case c.skip > smallSize:
		return c.skip
	case c.relay.isOverBudget():
		return crampedSize
	}
	return smallSize
}

// awaitData is for a request that will end at the given place in the input.
func (c *client) awaitData(end int) int {
	if end > smallSize && !c.admitted {
		if !c.admit(end) {
			return mustWait
		}
		c.admitted, c.awaited = true, end
		c.Grow(end)
		c.account()
	}
	return needsInput
}

// admit counts an admission, or has the client settled again when its turn has come.
func (c *client) admit(size int) bool {
	r := c.relay
	if c.fed || c.admitted || r.hungry.Len() == 0 && r.mayAdmit(size) {
		c.fed = false
		r.admissions++
		return true
	}
	if c.hunger == 0 {
		r.hungry.Push(c)
	}
	c.hunger = size
	return false
}

// mayAdmit always lets one through, since the memory may all be held by those who wait.
func (r *Relay) mayAdmit(size int) bool { return r.admissions == 0 || r.fits(size) }

func (r *Relay) endAdmission(admitted *bool) {
	if *admitted {
		*admitted = false
		r.admissions--
	}
}

func (r *Relay) admitWaiting() {
	for r.hungry.Len() > 0 && (r.hungry.At(0).Closed() || r.mayAdmit(r.hungry.At(0).hunger)) {
		c := r.hungry.Pop()
		c.hunger, c.fed, c.moved = 0, true, r.now
		c.settle()
		c.fed = false
	}
}

// makeRoom is asked before a large reply grows. It may have that thrown away.
func (c *call) makeRoom(coming int) {
	switch client := c.client; {
	case c.size+coming > c.relay.ReplyBytes && !c.oversized:
		c.spoiled, c.oversized = true, true
		c.dropReplies()
	case c.spoiled || client == nil || c.gaveWay || c.shape == wire.Statuses || c.verb.IsAdmin():
	case (c != client.first && client.weight+coming > allowance || !c.relay.fits(coming)) && c.mayBeRepeated():
		c.spoiled, c.gaveWay = true, true
		client.deferred++
		c.dropReplies()
	}
}

func (r *Relay) tooLargeReply() string {
	return fmt.Sprintf("SERVER_ERROR the reply is too large: this router passes on %d bytes. Ask for less at a time", r.ReplyBytes)
}

// dropReplies keeps the small buffers, and those that may hold a redirect.
func (c *call) dropReplies() {
	for i := range c.errands {
		if e := &c.errands[i]; cap(e.reply) > smallSize && c.shape != wire.Statuses {
			e.reply = nil
		}
	}
	c.weigh()
}

// mayBeRepeated is true of a read that would not see a later write of its client.
func (c *call) mayBeRepeated() bool {
	if c.writes || c.client == nil {
		return false
	}
	for later := c.next; later != nil; later = later.next {
		if later.writes && (later.key == c.key || later.key == 0 || c.key == 0) {
			return false
		}
	}
	return true
}

// mayAskAgain is for a client whose first call is deferred.
func (c *client) mayAskAgain() bool { return c.hunger == 0 || c.admitted }

// repeat makes a deferred read again, once there is room for its reply.
func (c *call) repeat() {
	if !c.client.admit(c.size) {
		return
	}
	c.relay.endAdmission(&c.admitted)
	c.state, c.spoiled, c.admitted, c.reserved, c.size = underWay, false, true, c.size, 0
	c.errands, c.unsent = c.errands[:0], 0
	request, data, _ := c.relay.rereader.Reparse(c.request)
	c.relay.route(c, request, data)
}

func (c *client) memory() int { return c.held + c.weight }

func (r *Relay) cutOffHoarders() {
	if r.hungry.Len() > 0 || r.isOverBudget() {
		r.shed(r.BufferBytes/2, func(c *client) bool { return c.memory() > crampedSize && r.now-c.moved > hoardingTime && c.isItsTurn() })
	}
}

func (r *Relay) enforceCeiling() {
	if r.buffered > r.BufferBytes/2*3 {
		r.shed(r.BufferBytes/4*5, func(c *client) bool { return c.memory() > crampedSize })
	}
}

// shed cuts off the largest of some clients until the rest take no more than the target.
func (r *Relay) shed(target int, among func(*client) bool) {
	candidates := slices.DeleteFunc(slices.Collect(maps.Keys(r.clients)), func(c *client) bool { return !among(c) })
	slices.SortFunc(candidates, func(a, b *client) int { return cmp.Compare(b.memory(), a.memory()) })
	for _, c := range candidates {
		if r.buffered <= target {
			return
		}
		c.cutOff(heldMemory)
	}
}
