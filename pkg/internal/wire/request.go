// Package wire finds the requests and replies in a stream of ARCUS's text protocol. It does no I/O, and parses in place.
//
// A proxy that shares a connection to a server must agree with the server on where each request ends, or one client's
// data would run as another's commands. So a line that announces data is checked as strictly as the server checks it.
package wire

import (
	"bytes"
	"errors"
)

// Limits on a request's line. The server hangs up on a longer one.
const (
	MaxLine = 24 << 10
	// MaxGetLine is for get and gets, on which the server sets no limit.
	MaxGetLine = 1 << 20
)

// ErrLineTooLong is the end of a connection.
var ErrLineTooLong = errors.New("a line is too long")

// Mode is when a request wants its status line.
type Mode uint8

// The modes.
const (
	AtOnce Mode = iota
	NoReply
	Piped
)

// Request is a parsed line. It points into that line, and is valid until its Parser is used again.
type Request struct {
	Verb Verb
	Mode Mode
	// Words leaves out "noreply" and "pipe". Of a long list of keys it holds only the first.
	Words [][]byte
	// Key is nil unless the request is about exactly one. For FlushPrefix it is the prefix.
	Key []byte
	// Data is how many bytes follow the line, with their line break.
	Data int
	// Writes is true if the request may change an item.
	Writes bool
	// Reply is the shape of the answer to what AppendLine gives.
	Reply Shape
	// Refusal, unless it is "", is the answer. The request must not be passed on. The server would skip its Data
	// only if it sent the answer at once.
	Refusal string
	// Create is the index of the word "create" in an insert, or 0.
	Create int

	line   []byte
	suffix string
}

// AppendLine appends a line that does the same, and that the server always answers.
func (r *Request) AppendLine(to []byte) []byte {
	return append(append(append(to, r.line...), r.suffix...), "\r\n"...)
}

// AppendWords appends the words from first up to end, with a space in front of each.
func (r *Request) AppendWords(to []byte, first, end int) []byte {
	for _, word := range r.Words[first:end] {
		to = append(append(to, ' '), word...)
	}
	return to
}

// DataInFailedPipe is how much the server skips of a request that it does not run. Of "mop delete" it leaves the line
// break, which then counts as an unknown command.
func (r *Request) DataInFailedPipe() int {
	if r.Verb == MapDelete {
		return max(0, r.Data-lineBreakSize)
	}
	return r.Data
}

// Keys returns those of a request for Values, with spaces between them. Some have them in their data.
func (r *Request) Keys(data []byte) []byte {
	switch r.Verb {
	case MGet, MGets:
		return data[:max(0, len(data)-lineBreakSize)]
	case Gat, Gats:
		return r.line[cap(r.line)-cap(r.Words[2]):]
	}
	return r.line[cap(r.line)-cap(r.Words[1]):]
}

// CutLine returns the first line of input without its line break, and how many bytes it takes. That is 0 until the line is whole.
func CutLine(input []byte) (line []byte, size int, err error) {
	end := bytes.IndexByte(input, '\n')
	length := end
	if end < 0 {
		length = len(input)
	}
	if length >= MaxLine && (length >= MaxGetLine || !isGet(input)) {
		return nil, 0, ErrLineTooLong
	}
	if end > 1 && input[end-1] == '\r' {
		length--
	}
	return input[:length], end + 1, nil
}

func isGet(line []byte) bool {
	line = bytes.TrimLeft(line, " ")
	return bytes.HasPrefix(line, []byte("get ")) || bytes.HasPrefix(line, []byte("gets "))
}
