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
	var size int
	parts := make([]partReply, len(replies))
	for i, reply := range replies {
		if parts[i] = read(shapeOf(request.Verb), reply); parts[i].failure != nil {
			return parts[i].failure
		}
		size += len(reply)
	}
	merged := make([]byte, 0, size)
	if request.Verb == wire.TreeSMGet {
		return appendSorted(merged, request, data, parts)
	}
	found := byKey{}
	for _, part := range parts {
		for _, s := range part.sections {
			found.add(wire.Word(s.header, 1), s.whole)
		}
	}
	merged, _ = found.appendInOrder(merged, request, data)
	return append(merged, "END\r\n"...)
}

// section is a header with all that it announces.
type section struct {
	header, whole []byte
	// entries are elements or lines, with their line breaks.
	entries [][]byte
}

type partReply struct {
	sections []section
	// trimmed says that a "bop smget" of the old form stopped where a tree has lost elements.
	trimmed bool
	failure []byte
}

func read(shape wire.Shape, reply []byte) (part partReply) {
	var scanner wire.Scanner
	for start, end := 0, 0; ; {
		piece, err := scanner.Next(shape, reply[end:])
		end += len(piece.Bytes)
		switch {
		case err != nil || len(piece.Bytes) == 0:
			return partReply{failure: []byte(unreadable)}
		case piece.Kind == wire.Last:
			return part.endedBy(piece)
		case piece.Kind == wire.Header:
			part.sections, start = append(part.sections, section{header: piece.Text()}), end-len(piece.Bytes)
		}
		current := &part.sections[len(part.sections)-1]
		current.whole = reply[start:end]
		if shape == wire.MergedTrees && piece.Kind != wire.Header {
			current.entries = append(current.entries, piece.Bytes)
		}
	}
}

func (p partReply) endedBy(last wire.Piece) partReply {
	switch string(last.Text()) {
	case "END", "DUPLICATED":
	case "TRIMMED", "DUPLICATED_TRIMMED":
		p.trimmed = true
	default:
		p.failure = slices.Clone(last.Bytes)
	}
	return p
}

// byKey holds what the replies say about each key: more than one thing if the request repeats the key.
type byKey map[string][][]byte

func (b byKey) add(key, text []byte) { b[string(key)] = append(b[string(key)], text) }

func (b byKey) appendInOrder(to []byte, request *wire.Request, data []byte) (_ []byte, count int) {
	for key := range Keys(request, data) {
		if texts := b[string(key)]; len(texts) > 0 {
			to, b[string(key)], count = append(to, texts[0]...), texts[1:], count+1
		}
	}
	return to, count
}

func withoutLineBreak(line []byte) []byte { return bytes.TrimSuffix(line, []byte(lineBreak)) }
