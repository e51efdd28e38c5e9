package process

import (
	"bytes"
	"regexp"
	"strings"
	"time"
)

const (
	tailLines     = 3
	tailLineBytes = 300
)

// Both servers log at these levels when all is well. The frames of a Java stack trace would push out its cause. What
// clients have sent to ARCUS must not reach a status.
var routineLine = regexp.MustCompile(`(\b|ZOO_)(INFO|DEBUG)\b|SECURITY_EVENT|INVALID_COMMAND|^at [^ (]+\(|^\.\.\. \d+ `)

type printedLine struct {
	text string
	at   time.Time
}

// tail keeps the last lines written to it that are not routine.
type tail struct {
	now     func() time.Time
	lines   []printedLine
	partial []byte
}

func (t *tail) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		t.partial = append(t.partial, piece[:min(len(piece), tailLineBytes-len(t.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			t.endLine()
		}
	}
	return len(p), nil
}

func (t *tail) endLine() {
	if line := bytes.TrimSpace(t.partial); len(line) > 0 && !routineLine.Match(line) {
		t.lines = append(t.lines[max(0, len(t.lines)+1-tailLines):], printedLine{strings.ToValidUTF8(string(line), ""), t.now()})
	}
	t.partial = t.partial[:0]
}

// finish returns, as one line, those that were printed within the given time.
func (t *tail) finish(within time.Duration) string {
	t.endLine()
	var recent []string
	for _, line := range t.lines {
		if t.now().Sub(line.at) <= within {
			recent = append(recent, line.text)
		}
	}
	return strings.Join(recent, " | ")
}
