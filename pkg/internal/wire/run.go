package wire

import (
	"bytes"
	"slices"
)

// Run is some requests of a client's pipe, made into a pipe of their own. So the server stops at an error, and the connection to it
// is free for others between two runs.
type Run struct {
	Count int
	// Mode is that of the last request.
	Mode Mode
	// Size is how much of the client's input they take.
	Size int
}

// AppendRun takes input that begins with a whole request for a Status, whose line has the given size. It appends that request, and
// as many of the whole ones behind it as belong to the pipe, fit into its room, and go the same way.
func (p *Parser) AppendRun(to, input []byte, request *Request, size, room int, goesAlong func(*Request) bool) (_ []byte, run Run) {
	for writes := request.Writes; ; {
		to = append(request.AppendLine(to), input[run.Size+size:run.Size+size+request.Data]...)
		lineEnd := len(to) - request.Data - lineBreakSize
		run = Run{Count: run.Count + 1, Mode: request.Mode, Size: run.Size + size + request.Data}
		if run.Mode != Piped || run.Count >= room {
			return to, run
		}
		var line []byte
		if line, size, _ = CutLine(input[run.Size:]); size == 0 {
			return to, run
		}
		if request = p.Parse(line); !request.continuesRun(writes) || run.Size+size+request.Data > len(input) || !goesAlong(request) {
			return to, run
		}
		to = slices.Insert(to, lineEnd, []byte(" pipe")...)
	}
}

// continuesRun leaves out "mop delete" with fields, whose data the server does not skip whole after an error.
func (r *Request) continuesRun(writes bool) bool {
	return r.Refusal == "" && r.Verb.Pipes() && r.Writes == writes && r.Reply == Status && (r.Verb != MapDelete || r.Data == 0)
}

// Reparse takes what AppendLine or AppendRun has made, and returns the first request.
func (p *Parser) Reparse(requests []byte) (request *Request, data, rest []byte) {
	size := bytes.IndexByte(requests, '\n') + 1
	request = p.Parse(requests[:size-lineBreakSize])
	end := min(size+request.Data, len(requests))
	return request, requests[size:end], requests[end:]
}

// Skip returns a run without the requests that have got the given statuses. The last always stays.
func (p *Parser) Skip(run, statuses []byte) []byte {
	for range bytes.Lines(statuses) {
		if _, _, rest := p.Reparse(run); len(rest) > 0 {
			run = rest
		}
	}
	return run
}

// StatusesOf returns the lines of the reply to a run, one for each request that has run.
func StatusesOf(reply []byte) []byte {
	header := bytes.IndexByte(reply, '\n') + 1
	if header == len(reply) || header == 0 {
		return reply
	}
	lines := reply[header : len(reply)-1]
	return lines[:bytes.LastIndexByte(lines, '\n')+1]
}

// CutLastStatus returns StatusesOf in two parts. The last is the one at which a run stops if it fails.
func CutLastStatus(reply []byte) (before, last []byte) {
	statuses := StatusesOf(reply)
	start := bytes.LastIndexByte(statuses[:max(0, len(statuses)-1)], '\n') + 1
	return statuses[:start], statuses[start:]
}

// AnswerRun is Answer for the statuses of a run. There are fewer than requests after an error.
func (p *Pipe) AnswerRun(to, statuses []byte, count int, last Mode) []byte {
	for status := range bytes.Lines(statuses) {
		if count--; count == 0 {
			return p.Answer(to, status, last)
		}
		to = p.Answer(to, status, Piped)
	}
	p.Skip(last)
	return to
}

// IsStatus reports whether a pipe would take a whole reply for a status.
func IsStatus(shape Shape, reply []byte) bool {
	if shape == Status || shape == Attributes {
		return true
	}
	return shape != UntilClosed && bytes.IndexByte(reply, '\n') == len(reply)-1 && (shape != Values || IsError(reply))
}

// Redirection reports whether a reply says that a write went to a node that is not the master, and ran neither it nor any behind it.
// The master is "" unless it is named. Ran has the statuses of a run's requests before that write.
func Redirection(shape Shape, reply []byte) (master string, ran []byte, redirected bool) {
	if shape == Statuses {
		ran, reply = CutLastStatus(reply)
	}
	if !begins(reply, "SWITCHOVER") && !begins(reply, "REPL_SLAVE") {
		return "", nil, false
	}
	return string(Word(bytes.TrimSpace(reply), 1)), ran, true
}
