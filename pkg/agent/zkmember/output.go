package zkmember

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
)

const maxLineSize = 64 << 10

var (
	// ZooKeeper logs each four-letter command, and the agent sends two a second.
	ownCommand = regexp.MustCompile(`Processing (srvr|conf|mntr) command from /127\.0\.0\.1:`)
	// Only ZooKeeper can tell the last zxid: it depends on which snapshots and log entries are whole.
	epochIsBehind = regexp.MustCompile(`^java\.io\.IOException: The current epoch, \w+, is older than the last zxid, (\d+)`)
)

// serverLog passes on a server's log without the lines that the agent itself causes.
type serverLog struct {
	to   io.Writer
	line []byte
	// zxidPastEpoch is 0 unless the server refused to start over it. It may be read once the server has ended.
	zxidPastEpoch int64
}

func (l *serverLog) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if l.line = append(l.line, piece...); !bytes.HasSuffix(piece, []byte("\n")) && len(l.line) < maxLineSize {
			break
		}
		line := l.line
		if match := epochIsBehind.FindSubmatch(line); match != nil {
			l.zxidPastEpoch, _ = strconv.ParseInt(string(match[1]), 10, 64) // One out of range is past any accepted epoch.
		}
		if l.line = l.line[:0]; !ownCommand.Match(line) {
			if _, err := l.to.Write(line); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
