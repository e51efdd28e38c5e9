// Package autoscale decides how many nodes a cache should have. A replication group counts as one node: its master.
// It reads no clock and no server.
package autoscale

import (
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// Sample is one reading of every node.
type Sample struct {
	At time.Time
	// Nodes is keyed by whatever tells a pod from its successor.
	Nodes map[string]agentapi.Figures
}

// Load is the sum over all nodes.
type Load struct {
	Nodes int32
	// These are rates a second. Growth is in bytes.
	Commands, Evictions, FailedWrites, Cores, AgentCores, Growth float64

	Items, Bytes, StickyBytes, MaxBytes, Connections, MaxConnections float64
}

// Between returns the load from one sample to the next, unless they are not of the same servers.
func Between(before, after Sample) (load Load, ok bool) {
	seconds := after.At.Sub(before.At).Seconds()
	if seconds <= 0 || len(after.Nodes) == 0 || len(before.Nodes) != len(after.Nodes) {
		return Load{}, false
	}
	for name, is := range after.Nodes {
		was, known := before.Nodes[name]
		if !known || !is.Follows(was) || is.MaxBytes <= 0 || is.MaxConnections <= 0 {
			return Load{}, false
		}
		load.Nodes++
		load.Commands += float64(max(0, is.Commands-was.Commands)) / seconds
		load.Evictions += float64(is.Evictions-was.Evictions) / seconds
		load.FailedWrites += float64(is.FailedWrites-was.FailedWrites) / seconds
		load.Cores += (is.CPUSeconds - was.CPUSeconds) / seconds
		load.AgentCores += max(0, is.AgentCPUSeconds-was.AgentCPUSeconds) / seconds
		load.Growth += float64(is.Bytes-was.Bytes) / seconds
		load.Items += float64(is.Items)
		load.Bytes += float64(is.Bytes)
		load.StickyBytes += float64(is.StickyBytes)
		load.MaxBytes += float64(is.MaxBytes)
		load.Connections += float64(is.Connections)
		load.MaxConnections += float64(is.MaxConnections)
	}
	return load, true
}
