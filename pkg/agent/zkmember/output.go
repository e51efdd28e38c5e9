package zkmember

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/diskfault"
)

const (
	maxLineSize  = 64 << 10
	maxCauseSize = 200
)

var (
	// ZooKeeper logs each four-letter command, and the agent sends two a second.
	ownCommand = regexp.MustCompile(`Processing (srvr|conf|mntr) command from /127\.0\.0\.1:`)
	// Only ZooKeeper can tell the last zxid: it depends on which snapshots and log entries are whole.
	epochIsBehind = regexp.MustCompile(`^java\.io\.IOException: The current epoch, \w+, is older than the last zxid, (\d+)`)
	// The first line of a stack trace, and of each cause below it.
	exception = regexp.MustCompile(`^(Caused by: |Exception in thread "[^"]*" )?(?:[\w$]+\.)+([\w$]*(?:Exception|Error)\b.*)`)
	denial    = regexp.MustCompile(`AccessDeniedException|DatadirException: (Cannot write|Unable to create)`)
	loading   = regexp.MustCompile(`^\s+at org\.apache\.zookeeper\.server\.[\w.]+\.loadDataBase\(`)
)

// serverLog passes on a server's log without the lines that the agent itself causes, and learns from it why the server fails.
type serverLog struct {
	to   io.Writer
	line []byte
	// zxidPastEpoch is 0 unless the server refused to start over it. It may be read once the server has ended.
	zxidPastEpoch int64
	// rootCause is that of the last stack trace, and whileLoading true if that came from reading the data. The same goes for these.
	rootCause    string
	whileLoading bool
	// diskError is the latest in any stack trace. The server outlives some of them.
	diskError atomic.Pointer[agentapi.DiskFault]
}

func (l *serverLog) read(line []byte) {
	if match := epochIsBehind.FindSubmatch(line); match != nil {
		l.zxidPastEpoch, _ = strconv.ParseInt(string(match[1]), 10, 64) // One out of range is past any accepted epoch.
	}
	if match := exception.FindSubmatch(line); match != nil {
		l.rootCause = strings.ToValidUTF8(strings.TrimSpace(string(match[2][:min(len(match[2]), maxCauseSize)])), "")
		l.whileLoading = l.whileLoading && bytes.HasPrefix(line, []byte("Caused by"))
		if fault := diskfault.InText(string(line)); fault != nil && !bytes.Contains(line, []byte("java.net.")) { // A firewall denies permission too.
			l.diskError.Store(fault)
		} else if denial.Match(line) {
			l.diskError.Store(&agentapi.DiskFault{Kind: agentapi.DiskDenied, Cause: l.rootCause})
		}
	}
	l.whileLoading = l.whileLoading || loading.Match(line)
}

// damage returns why a server that has ended could not load its data, or nil. Running out of memory says nothing of the files.
func (l *serverLog) damage() *agentapi.DiskFault {
	if !l.whileLoading || strings.HasPrefix(l.rootCause, "OutOfMemoryError") {
		return nil
	}
	return &agentapi.DiskFault{Kind: agentapi.DiskDamaged, Cause: l.rootCause}
}

func (l *serverLog) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if l.line = append(l.line, piece...); !bytes.HasSuffix(piece, []byte("\n")) && len(l.line) < maxLineSize {
			break
		}
		line := l.line
		l.read(line)
		if l.line = l.line[:0]; !ownCommand.Match(line) {
			if _, err := l.to.Write(line); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}
