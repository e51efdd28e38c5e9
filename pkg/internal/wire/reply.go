package wire

import (
	"bytes"
	"fmt"
	"math"
)

// No line or element of a reply is longer: a key and an element's data are at most half of it each.
const maxPiece = 64 << 10

// Shape is how a reply is laid out if the request succeeds. Any reply can also be a single line.
type Shape uint8

// The shapes. Members of a group exchange them, so their numbers stay.
const (
	// Nothing is no reply at all.
	Nothing Shape = iota
	Status
	Values
	Attributes
	// BareElements are those of a list or a set.
	BareElements
	MapElements
	TreeElements
	// Trees answers "bop mget", and MergedTrees "bop smget". Both repeat the request's keys, which must hold no line break.
	Trees
	MergedTrees
	// Statuses answers a pipe.
	Statuses
	// Keys answers "scan key".
	Keys
	// UntilClosed is any text. It needs a connection of its own, whose writing half has been closed.
	UntilClosed
	// Figures answers "stats" and "stats settings".
	Figures
)

// Kind is what a piece of a reply is.
type Kind uint8

// The kinds.
const (
	// Line is any line that is none of the others.
	Line Kind = iota
	// Header is the line in front of a value, of elements, or of a known number of lines.
	Header
	// Data is a part of a value, or of the line break behind it.
	Data
	Element
	// Last is the line that ends the reply.
	Last
)

// Piece is a part of a reply. It points into the input.
type Piece struct {
	Kind Kind
	// Bytes has the line break, if there is one. It is empty while more input is needed.
	Bytes []byte
	// Label is the length of what stands before an element's size, and Size that of its data or of the value behind a header.
	Label, Size int
}

// Text returns a line without its line break.
func (p Piece) Text() []byte { return p.Bytes[:max(0, len(p.Bytes)-lineBreakSize)] }

// Payload returns an element's data with its line break.
func (p Piece) Payload() []byte { return p.Bytes[len(p.Bytes)-p.Size-lineBreakSize:] }

// Scanner cuts replies into pieces. The zero value is before the first reply.
type Scanner struct {
	data, elements, lines int
}

// Next returns the piece with which input begins, in a reply of the given shape.
func (s *Scanner) Next(shape Shape, input []byte) (piece Piece, err error) {
	switch {
	case s.data > 0:
		piece = Piece{Kind: Data, Bytes: input[:min(s.data, len(input))]}
		s.data -= len(piece.Bytes)
		return piece, nil
	case s.elements > 0:
		if piece, err = cutElement(shape, input); len(piece.Bytes) > 0 {
			s.elements--
		}
	default:
		if piece.Bytes = input[:bytes.IndexByte(input, '\n')+1]; len(piece.Bytes) > 0 {
			err = s.classify(shape, &piece)
		}
	}
	if err == nil && len(piece.Bytes) == 0 && len(input) > maxPiece {
		err = fmt.Errorf("a reply has a line or an element of over %d bytes", maxPiece)
	}
	return piece, err
}

// WholeValue is a short cut for a reply of Values. If the input begins with a header and all of its data, it returns the key and
// the size of both. Otherwise the size is 0, and Next is due.
func (s *Scanner) WholeValue(input []byte) (key []byte, size int) {
	const title = "VALUE "
	if s.data > 0 || !begins(input, title) {
		return nil, 0
	}
	end := len(title) + max(0, bytes.IndexByte(input[len(title):], ' '))
	key = input[len(title):end]
	// Behind the key come the flags, the size and perhaps a token.
	for words := 0; end < len(input) && size <= len(input); end++ {
		switch char := input[end]; {
		case char == ' ':
			words++
		case char == '\r' && words >= 2 && end+size+2*lineBreakSize <= len(input):
			return key, end + size + 2*lineBreakSize
		case char < '0' || char > '9':
			return nil, 0
		case words == 2:
			size = 10*size + int(char-'0')
		}
	}
	return nil, 0
}

func (s *Scanner) classify(shape Shape, piece *Piece) error {
	var ok bool
	line := piece.Text()
	switch {
	case s.lines > 0:
		s.lines--
		return nil
	case shape == UntilClosed || shape == Attributes && begins(line, "ATTR ") || shape == Figures && begins(line, "STAT "):
		return nil
	case shape == Values && begins(line, "VALUE "):
		piece.Size, ok = count(Word(line, 3), maxAnnouncedSize)
		s.data = piece.Size + lineBreakSize
	default:
		counter, word := s.announced(shape, line)
		if counter == nil {
			piece.Kind = Last
			return nil
		}
		*counter, ok = count(word, math.MaxInt32)
		piece.Size = *counter
	}
	if piece.Kind = Header; !ok {
		return fmt.Errorf("a reply has the header %.200q", line)
	}
	return nil
}

// announced returns what a header counts, and the word that says how many. The counter is nil for any other line.
func (s *Scanner) announced(shape Shape, line []byte) (counter *int, word []byte) {
	switch {
	case shape >= BareElements && shape <= MergedTrees && begins(line, "VALUE "):
		return &s.elements, elementCount(shape, line)
	case shape == MergedTrees && begins(line, "ELEMENTS "):
		return &s.elements, Word(line, 1)
	case shape == MergedTrees && (begins(line, "MISSED_KEYS ") || begins(line, "TRIMMED_KEYS ")),
		shape == Keys && begins(line, "KEYS "):
		return &s.lines, Word(line, 1)
	case shape == Statuses && begins(line, "RESPONSE "): // ARCUS 1.11 pads the number.
		return &s.lines, line[bytes.LastIndexByte(line, ' ')+1:]
	}
	return nil, nil
}

func elementCount(shape Shape, header []byte) []byte {
	switch {
	case shape == MergedTrees:
		return Word(header, 1)
	case shape == Trees && Word(header, 4) == nil:
		return []byte("0")
	case shape == Trees:
		return Word(header, 4)
	case Word(header, 3) != nil: // "bop pwg" has a position in front.
		return Word(header, 3)
	}
	return Word(header, 2)
}

// labelWords counts the words in front of an element's size, without a b+tree's optional flag.
var labelWords = [...]int{MapElements: 1, TreeElements: 1, Trees: 2, MergedTrees: 3}

func cutElement(shape Shape, input []byte) (Piece, error) {
	piece, start := Piece{Kind: Element}, 0
	for words, flagged := labelWords[shape], shape >= TreeElements; ; {
		length := bytes.IndexByte(input[start:], ' ')
		if length < 0 {
			return Piece{}, nil
		}
		word := input[start : start+length]
		piece.Label, start = max(0, start-1), start+length+1
		switch {
		case words > 0:
			words--
		case flagged && looksHex(word):
			flagged = false
		default:
			size, ok := count(word, maxPiece)
			if !ok {
				return Piece{}, fmt.Errorf("an element has the size %.20q", word)
			}
			if end := start + size + lineBreakSize; end <= len(input) {
				piece.Bytes, piece.Size = input[:end], size
			}
			return piece, nil
		}
	}
}

// Word returns a word of a reply's line by its index, or nil.
func Word(line []byte, index int) []byte {
	start := 0
	for i, char := range line { // The words are too short for a search to pay.
		if char != ' ' {
			continue
		}
		if index == 0 {
			return line[start:i]
		}
		start, index = i+1, index-1
	}
	if index > 0 {
		return nil
	}
	return line[start:]
}

func begins(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

// IsError reports whether a status line says that the request was not understood, or that the server failed.
func IsError(status []byte) bool {
	return begins(status, "CLIENT_ERROR") || begins(status, "SERVER_ERROR") || begins(status, "ERROR")
}
