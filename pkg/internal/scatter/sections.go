package scatter

import (
	"bytes"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// section is a header in the reply to a "bop smget", with all that it announces.
type section struct {
	header []byte
	// entries are elements or lines, with their line breaks.
	entries [][]byte
}

type partReply struct {
	sections []section
	// trimmed says that a "bop smget" of the old form stopped where a tree has lost elements.
	trimmed bool
	failure []byte
}

func readSorted(reply []byte) (part partReply) {
	var scanner wire.Scanner
	for end := 0; ; {
		piece, err := scanner.Next(wire.MergedTrees, reply[end:])
		end += len(piece.Bytes)
		switch {
		case err != nil || len(piece.Bytes) == 0:
			return partReply{failure: []byte(unreadable)}
		case piece.Kind == wire.Last:
			return part.endedBy(piece)
		case piece.Kind == wire.Header:
			part.sections = append(part.sections, section{header: piece.Text()})
		default:
			current := &part.sections[len(part.sections)-1]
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
