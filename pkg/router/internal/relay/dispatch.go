package relay

import (
	"fmt"
	"hash/maphash"

	"github.com/arcus-operator/arcus-operator/pkg/internal/scatter"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// What a step of advance returns if it has consumed nothing.
const (
	needsInput = 0
	mustWait   = -1
)

// advance starts the requests in the client's input, as far as it may.
func (c *client) advance() {
	size := needsInput
	for len(c.In) > 0 {
		if size = c.next(); size <= 0 {
			break
		}
		if c.In = c.In[size:]; !c.hungUp {
			c.spoken, c.moved = true, c.relay.now
		}
		if c.draining {
			c.begun -= size
			c.ending = c.ending || c.hasDrained()
		}
	}
	c.blocked = size == mustWait
	c.Keep()
}

// next returns how much of the input it has dealt with.
func (c *client) next() int {
	switch {
	case c.ending:
		return len(c.In)
	case c.skip > 0:
		size := min(c.skip, len(c.In))
		c.skip -= size
		return size
	case !c.spoken && wire.IsBinary(c.In):
		return c.refuseBinary()
	case !c.hasRoom():
		return mustWait
	}
	line, size, err := wire.CutLine(c.In)
	switch {
	case err != nil, size == 0 && len(c.In) >= wire.MaxLine && c.session.Rights(c.relay.Users) == 0:
		return c.refuseLongLine()
	case size == 0 && len(c.In) >= wire.MaxLine: // A long list of keys waits for room, as a large value does.
		return c.awaitData(wire.MaxGetLine)
	case size == 0:
		return needsInput
	}
	c.piping = c.piping && c.pipe.Open()
	return c.start(c.relay.parser.Parse(line), line, size)
}

// start takes a request whose line has the given size.
func (c *client) start(request *wire.Request, line []byte, size int) int {
	switch {
	case c.pipe.Failed() && request.Verb.Pipes() && request.Refusal == "":
		c.pipe.Skip(request.Mode)
		c.skip = request.DataInFailedPipe()
		return size
	case request.Refusal != "":
		c.refuseMalformed(request, line)
		return size
	case c.mayBeTextLogin(request):
		if consumed, isLogin := c.startTextLogin(request, size); isLogin {
			return consumed
		}
	}
	switch {
	case !c.session.Rights(c.relay.Users).Allow(request):
		c.refuseUnauthorized(request)
		return size
	case request.Verb.IsAdmin():
		return c.startAdmin(request, size)
	case c.generation != c.relay.generation && c.calls > 0:
		return mustWait // What it has sent before may be taking another way.
	}
	c.generation = c.relay.generation
	return c.startOnNodes(request, size)
}

func (c *client) startOnNodes(request *wire.Request, size int) int {
	end := size + request.Data
	switch {
	case request.Writes && c.reads > 0 && c.isReading(c.relay.keyOf(request)):
		return mustWait // That read may have to be made again.
	case request.Data > c.relay.maxData(request):
		c.refuseLarge(request)
		return size
	case end > len(c.In):
		return c.awaitData(end)
	case request.Reply == wire.Status && (request.Mode == wire.Piped || c.piping && request.Verb.Pipes()):
		return c.startRun(request, size)
	case request.Key == nil && request.Verb != wire.FlushAll && end > 2*c.relay.Keys && c.relay.hasTooManyKeys(request, c.In[size:end]):
		c.answer(request, fmt.Sprintf("CLIENT_ERROR too many keys: a request may have %d", c.relay.Keys))
		return size
	}
	call := c.newCall(request)
	call.request = append(request.AppendLine(call.request), c.In[size:end]...)
	// The reply to a write cannot be asked for again, and a front may pass a flush on after a later write has arrived.
	if request.Writes && (request.Reply != wire.Status || isFlush(request.Verb)) {
		c.alone = call
	}
	c.relay.route(call, request, c.In[size:end])
	return end
}

// startRun passes on as much of a pipe as has arrived for one node. The rest waits, since an error cancels it.
func (c *client) startRun(request *wire.Request, size int) int {
	r, call := c.relay, c.newCall(request)
	owner := r.ownerOf(request.Key)
	// ARCUS 1.11 can crash on a long pipe, and after one that has failed it skips the requests of other clients.
	takesPipes := len(r.shards[owner].node.Lacks) == 0
	var run wire.Run
	call.request, run = r.parser.AppendRun(call.request, c.In, request, size, c.pipe.Room(), func(next *wire.Request) bool {
		return takesPipes && next.Verb == call.verb && next.Data <= r.ValueBytes && r.ownerOf(next.Key) == owner
	})
	c.piping, call.shape, call.piped, call.mode = true, wire.Statuses, run.Count, run.Mode
	call.sendTo(r.shards[owner])
	return run.Size
}

// maxData has the line break in it. A list of keys or fields may be as long as the line of a get.
func (r *Relay) maxData(request *wire.Request) int {
	if request.Key == nil || request.Verb == wire.MapGet || request.Verb == wire.MapDelete {
		return wire.MaxGetLine
	}
	return r.ValueBytes + len("\r\n")
}

func (r *Relay) hasTooManyKeys(request *wire.Request, data []byte) bool {
	count := 0
	for range scatter.Keys(request, data) {
		count++
	}
	return count > r.Keys
}

// keyOf returns 0 unless the request, and any pipe that it begins, is about one key.
func (r *Relay) keyOf(request *wire.Request) uint64 {
	if request.Key == nil || isFlush(request.Verb) || request.Mode == wire.Piped {
		return 0
	}
	return maphash.Bytes(r.seed, request.Key) | 1
}

func isFlush(verb wire.Verb) bool { return verb == wire.FlushAll || verb == wire.FlushPrefix }

// answer gives a status in a node's place, and skips the request's data.
func (c *client) answer(request *wire.Request, status string) {
	c.newCall(request).conclude(status)
	c.skip, c.piping = request.Data, c.piping || request.Mode == wire.Piped
}
