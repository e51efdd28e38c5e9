package mirror

import (
	"bytes"
	"strconv"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// Batch gathers what follows from the master's writes.
type Batch struct {
	Frames []byte
	// Copies are the keys whose new state does not follow from the request and the reply. They point into the request.
	Copies [][]byte
}

// Reset empties the batch, and lets go of a large buffer.
func (b *Batch) Reset() {
	if b.Frames, b.Copies = b.Frames[:0], b.Copies[:0]; cap(b.Frames) > 4*partSize {
		b.Frames = nil
	}
}

// Replay adds what a write has done, by the last line of its reply. Data has its line break.
func (b *Batch) Replay(request *wire.Request, data, status []byte) {
	switch verb := request.Verb; {
	case verb == wire.FlushAll || verb == wire.FlushPrefix:
		if !wire.IsError(status) {
			b.add(Flush, wire.Status, nil, nil, func(to []byte) []byte { return request.AppendLine(to) })
		}
	case string(status) == "NOT_FOUND", string(status) == "NOT_STORED" && verb != wire.Add:
		b.Delete(request.Key) // The application now believes that the key is gone.
	case bytes.HasPrefix(status, []byte("SERVER_ERROR")), verb == wire.Set && wire.IsError(status):
		b.Copies = append(b.Copies, request.Key) // A set that fails for its size deletes the old value.
	case wire.IsError(status), string(status) == "TYPE_MISMATCH", string(status) == "EXISTS", string(status) == "NOT_STORED":
	default:
		b.replayChange(request, data, status)
	}
}

func (b *Batch) replayChange(request *wire.Request, data, status []byte) {
	end, key := len(request.Words), request.Key
	switch request.Verb {
	case wire.Set, wire.Add, wire.Replace, wire.Cas:
		start := len(b.Frames)
		b.Frames = request.AppendWords(append(begin(b.Frames, Write, wire.Status, key, status), "set"...), 1, 5)
		b.Frames = seal(append(append(b.Frames, "\r\n"...), data...), start)
		return
	case wire.Delete:
		b.Delete(key)
		return
	case wire.Incr, wire.Decr:
		if end = 3; len(request.Words) >= 6 && sameNumber(status, request.Words[5]) {
			b.Copies = append(b.Copies, key) // It may have been made, or have reached its initial value.
			return
		}
	case wire.SetGet:
		if string(request.Words[3]) != "0" {
			return // It picks at random, so Taken has dealt with each element.
		}
	case wire.TreeInsert, wire.TreeUpsert:
		if request.Reply != wire.Status {
			end--
		}
		if string(status) == "TRIMMED" {
			status = []byte("STORED")
		}
	}
	created := bytes.HasPrefix(status, []byte("CREATED"))
	if request.Create > 0 && !created {
		end = request.Create
	}
	b.repeat(request, end, data, status, created)
}

// repeat adds a request with its words up to end.
func (b *Batch) repeat(request *wire.Request, end int, data, status []byte, created bool) {
	reply := request.Reply
	if request.Verb == wire.TreeInsert || request.Verb == wire.TreeUpsert {
		reply = wire.Status
	}
	b.add(Write, reply, request.Key, status, func(to []byte) []byte {
		if created {
			to = appendQuietDelete(to, request.Key)
		}
		return append(append(request.AppendWords(append(to, request.Words[0]...), 1, end), "\r\n"...), data...)
	})
}

func sameNumber(a, b []byte) bool {
	x, _ := wire.Unsigned(a, ^uint64(0))
	y, ok := wire.Unsigned(b, ^uint64(0))
	return x == y || !ok
}

// Taken adds the deletion of an element that a "sop get" has returned and deleted.
func (b *Batch) Taken(request *wire.Request, element wire.Piece) {
	if request.Verb != wire.SetGet || string(request.Words[3]) == "0" {
		return
	}
	b.add(Write, wire.Status, request.Key, []byte("DELETED"), func(to []byte) []byte {
		to = strconv.AppendInt(append(append(append(to, "sop delete "...), request.Key...), ' '), int64(element.Size), 10)
		if string(request.Words[4]) == "drop" {
			to = append(to, " drop"...)
		}
		return append(append(to, "\r\n"...), element.Payload()...)
	})
}

// Touched adds what a gat has done, by the keys that it has returned.
func (b *Batch) Touched(request *wire.Request, hits [][]byte) {
	for key := range bytes.SplitSeq(request.Keys(nil), []byte(" ")) {
		if len(hits) > 0 && bytes.Equal(key, hits[0]) {
			hits = hits[1:]
			b.add(Write, wire.Status, key, []byte("TOUCHED"), func(to []byte) []byte {
				return append(request.AppendWords(append(append(to, "touch "...), key...), 1, 2), "\r\n"...)
			})
		} else if len(key) > 0 && len(key) <= wire.MaxKey {
			b.Copies = append(b.Copies, key) // It is missing, or a collection.
		}
	}
}

// Delete adds the deletion of a key.
func (b *Batch) Delete(key []byte) {
	b.add(Copy, wire.Status, key, nil, func(to []byte) []byte { return AppendDelete(to, key) })
}

// Warm adds a cheap read of a key.
func (b *Batch) Warm(key []byte, kind arcus.Kind) {
	read := kinds[kind]
	b.add(Warm, read.warmReply, key, nil, func(to []byte) []byte { return appendCommand(to, read.warm, key) })
}

func (b *Batch) add(kind Kind, reply wire.Shape, key, expect []byte, payload func([]byte) []byte) {
	start := len(b.Frames)
	b.Frames = seal(payload(begin(b.Frames, kind, reply, key, expect)), start)
}

// AppendDelete appends a command that is answered with a status.
func AppendDelete(to, key []byte) []byte {
	return append(append(append(to, "delete "...), key...), "\r\n"...)
}

func appendQuietDelete(to, key []byte) []byte {
	return append(append(append(to, "delete "...), key...), " noreply\r\n"...)
}

// Agrees reports whether a follower's server has answered as it should. Whether the last element of a set that was
// picked at random took the set with it is not known in advance.
func Agrees(expect, status []byte) bool {
	if len(expect) == 0 {
		return !wire.IsError(status)
	}
	return bytes.Equal(expect, status) || string(expect) == "DELETED" && string(status) == "DELETED_DROPPED"
}
