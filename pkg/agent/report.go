// Package agent holds what the first process of every pod does, whichever server it runs.
package agent

import (
	"log/slog"
	"reflect"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// Report is an agent's status, shared between its state machine and its HTTP server.
type Report struct {
	log *slog.Logger

	mu     sync.Mutex
	status agentapi.Status
	more   []prometheus.Collector
}

// NewReport returns the report of a server that has yet to start. It logs each change.
func NewReport(log *slog.Logger) *Report {
	return &Report{log: log, status: agentapi.Status{Version: agentapi.Version, Phase: agentapi.Starting}}
}

// Status returns the current status.
func (r *Report) Status() agentapi.Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status
}

// Update changes the status. Slices in it are replaced, never written to.
func (r *Report) Update(change func(*agentapi.Status)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.status
	if change(&r.status); !reflect.DeepEqual(r.status, before) {
		r.log.Info("Status changed", "status", r.status)
	}
}

// AddMetrics has a collector's metrics served beside those of the status.
func (r *Report) AddMetrics(collector prometheus.Collector) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.more = append(r.more, collector)
}

func (r *Report) collectors() []prometheus.Collector {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]prometheus.Collector{statusMetrics(r.status)}, r.more...)
}

// Enter moves to a phase. Being listed clears what stood in the way.
func (r *Report) Enter(phase agentapi.Phase) {
	r.Update(func(s *agentapi.Status) {
		if phase == agentapi.Joined && s.Phase != phase {
			s.JoinedAt = time.Now().UTC().Truncate(time.Second)
		}
		if s.Phase = phase; phase == agentapi.Joined || phase == agentapi.Syncing {
			s.Obstacle, s.Crash = "", ""
		}
	})
}

// Obstruct records what keeps the server from joining; nil clears it.
func (r *Report) Obstruct(err error) {
	r.Update(func(s *agentapi.Status) {
		if s.Obstacle = ""; err != nil {
			s.Obstacle = err.Error()
		}
	})
}
