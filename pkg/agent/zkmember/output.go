package zkmember

import (
	"bytes"
	"io"
	"regexp"
)

const maxLineSize = 64 << 10

// ZooKeeper logs each four-letter command, and the agent sends two a second.
var ownCommand = regexp.MustCompile(`Processing (srvr|conf|mntr) command from /127\.0\.0\.1:`)

// quiet passes on a server's log without the lines that the agent itself causes.
type quiet struct {
	to   io.Writer
	line []byte
}

func (q *quiet) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if q.line = append(q.line, piece...); !bytes.HasSuffix(piece, []byte("\n")) && len(q.line) < maxLineSize {
			break
		}
		line := q.line
		if q.line = q.line[:0]; !ownCommand.Match(line) {
			if _, err := q.to.Write(line); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
