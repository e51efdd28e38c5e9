package scatter

import (
	"bytes"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const unreadable = "SERVER_ERROR the reply of a key's owner cannot be read\r\n"

// Merge takes the whole replies to the parts that Split made of the request, and returns the reply to the request. If a
// part has failed, that is the line which says so.
func Merge(request *wire.Request, data []byte, replies [][]byte) []byte {
	return AppendMerged(nil, request, data, replies)
}

// AppendMerged is Merge into a buffer.
func AppendMerged(to []byte, request *wire.Request, data []byte, replies [][]byte) []byte {
	var size int
	for _, reply := range replies {
		size += len(reply)
	}
	if to = slices.Grow(to, size); request.Verb != wire.TreeSMGet {
		return appendInTurn(to, request, data, replies)
	}
	parts := make([]partReply, len(replies))
	for i, reply := range replies {
		if parts[i] = readSorted(reply); parts[i].failure != nil {
			return append(to, parts[i].failure...)
		}
	}
	return appendSorted(to, request, data, parts)
}

// MergeFlushes takes each node's reply to a flush, and returns one of them. It fails if any has not flushed, and finds a prefix if any does.
func MergeFlushes(replies [][]byte) []byte {
	chosen := slices.IndexFunc(replies, wire.IsError)
	if chosen < 0 {
		chosen = slices.IndexFunc(replies, func(reply []byte) bool { return bytes.HasPrefix(reply, []byte("OK")) })
	}
	return replies[max(chosen, 0)]
}

// appendInTurn relies on each part's items being in the order of its keys.
func appendInTurn(to []byte, request *wire.Request, data []byte, replies [][]byte) []byte {
	start, shape, cursors := len(to), shapeOf(request.Verb), make([]cursor, len(replies))
	for i, reply := range replies {
		cursors[i].moveTo(shape, reply)
	}
	for key := range Keys(request, data) {
		for i := range cursors {
			if c := &cursors[i]; bytes.Equal(c.key, key) {
				to = append(to, c.rest[:c.size]...)
				c.moveTo(shape, c.rest[c.size:])
				break
			}
		}
	}
	for _, c := range cursors {
		switch last, err := new(wire.Scanner).Next(shape, c.rest); {
		case err != nil || last.Kind != wire.Last:
			return append(to[:start], unreadable...)
		case string(last.Text()) != "END":
			return append(to[:start], last.Bytes...)
		}
	}
	return append(to, "END\r\n"...)
}

// cursor is what is left of a part's reply. Key is nil unless that begins with a whole item, which has the size.
type cursor struct {
	rest, key []byte
	size      int
}

func (c *cursor) moveTo(shape wire.Shape, rest []byte) {
	var scanner wire.Scanner
	if c.rest = rest; shape == wire.Values {
		c.key, c.size = scanner.WholeValue(rest)
		return
	}
	c.key = nil
	header, err := scanner.Next(shape, rest)
	if err != nil || header.Kind != wire.Header {
		return
	}
	c.size = len(header.Bytes)
	for range header.Size {
		element, err := scanner.Next(shape, rest[c.size:])
		if c.size += len(element.Bytes); err != nil || len(element.Bytes) == 0 {
			return
		}
	}
	c.key = wire.Word(header.Text(), 1)
}
