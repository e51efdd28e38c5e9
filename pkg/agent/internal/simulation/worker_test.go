package simulation

import (
	"errors"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/move"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// ledger has the version of each copy's original, or 0, and when that was last read.
type ledger [keyCount]struct {
	version int
	checked time.Time
}

// worker plays package handover, one key at a time.
type worker struct {
	move.Worker
	*run
	job  move.StartWorker
	pace time.Duration
}

func (r *run) startWorker(job move.StartWorker) {
	r.worker = &worker{run: r, job: job, pace: []time.Duration{time.Millisecond, 100 * time.Millisecond, time.Second}[r.random.IntN(3)]}
	r.worker.visit(0)
}

func (w *worker) end(err error) { w.Ended, w.Err = true, err }

func (w *worker) visit(key int) {
	w.later(w.upTo(w.pace), func() {
		switch {
		case w.Ended:
		case key == keyCount || w.flaw.skips(w.job.Record.Step):
			w.end(nil)
		default:
			w.work(key, func() { w.visit(key + 1) })
		}
	})
}

func (w *worker) work(key int, next func()) {
	record, entry := w.job.Record, &w.ledger[key]
	copying := record.Step == agentapi.Copying
	unchecked := w.job.CheckedBefore.IsZero() || entry.checked.Before(w.job.CheckedBefore)
	if w.owner(key, append(slices.Clip(record.Peers), record.Node)...) != record.Node || !copying && (entry.version == 0 || !unchecked) {
		next()
		return
	}
	source, target := w.node(record.Node), w.node(w.owner(key, record.Peers...))
	if record.Direction == agentapi.Join {
		source, target = target, source
	}
	if !w.self.reaches(source) {
		w.end(errServer)
		return
	}
	original := source.values[key]
	if entry.checked = w.now; original.version == entry.version {
		next()
		return
	}
	if !copying && record.Step != agentapi.CatchingUp {
		original = value{}
	}
	entry.version, original.isCopy = original.version, original.version != 0
	w.later(w.upTo(w.pace), func() { w.send(target, key, original, next) })
}

// send lets a write arrive a little later, even if the worker has been killed by then.
func (w *worker) send(target *node, key int, v value, next func()) {
	switch {
	case w.Ended:
	case w.now.After(w.state.Lease()) && w.flaw != noLease:
		w.end(errors.New("the lease has run out"))
	case !w.self.reaches(target):
		w.end(errServer)
	default:
		server := target.server
		w.after(w.latency(), func() {
			server.values[key] = v
			w.note("%s sets key %d on %s to %+v", w.id, key, target.address, v)
			next()
		})
	}
}
