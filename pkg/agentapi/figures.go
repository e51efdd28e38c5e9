package agentapi

import (
	"context"
	"time"
)

const (
	// FiguresPath is where the agent of a cache node serves its Figures.
	FiguresPath = "/figures"
	// PrefixesParameter in the query of MetricsPath says for how many key prefixes a cache node is to report.
	PrefixesParameter = "prefixes"
)

// Figures say how busy a cache server is.
type Figures struct {
	// Counters rise from the server's start.
	UptimeSeconds int64 `json:"uptimeSeconds"`
	// Commands counts those on items, without the server's own heartbeat.
	Commands int64 `json:"commands"`
	// Hits and Misses count the gets of all item types by whether the key was there.
	Hits      int64 `json:"hits"`
	Misses    int64 `json:"misses"`
	Evictions int64 `json:"evictions"`
	// FailedWrites found no memory. An agent of 0.1.0 does not send it.
	FailedWrites int64   `json:"failedWrites"`
	CPUSeconds   float64 `json:"cpuSeconds"`
	BytesRead    int64   `json:"bytesRead"`
	BytesWritten int64   `json:"bytesWritten"`
	// AgentCPUSeconds rises from the agent's start. An agent that lacks OpenSourceReplication does not send it.
	AgentCPUSeconds float64 `json:"agentCPUSeconds,omitempty"`

	Items          int64 `json:"items"`
	Bytes          int64 `json:"bytes"`
	StickyBytes    int64 `json:"stickyBytes"`
	MaxBytes       int64 `json:"maxBytes"`
	Connections    int64 `json:"connections"`
	MaxConnections int64 `json:"maxConnections"`
}

// Follows reports whether f can be a later reading of the same run of the same server.
func (f Figures) Follows(earlier Figures) bool {
	return f.UptimeSeconds >= earlier.UptimeSeconds && f.CPUSeconds >= earlier.CPUSeconds && f.BytesRead >= earlier.BytesRead &&
		f.Evictions >= earlier.Evictions && f.FailedWrites >= earlier.FailedWrites
}

// FetchFigures asks the agent of a cache node.
func FetchFigures(ctx context.Context, timeout time.Duration, dial Dialer) (*Figures, error) {
	return fetch[Figures](ctx, timeout, dial, FiguresPath)
}
