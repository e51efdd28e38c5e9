package cachenode

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/move"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/handover"
)

// worker runs the steps of one hand-over in child processes, one at a time.
type worker struct {
	// dir is empty until the first step.
	dir     string
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	last move.Worker
}

func (w *worker) start(ctx context.Context, n *node, step move.StartWorker, lease time.Time, ended func()) (err error) {
	w.update(func(last *move.Worker) { *last = move.Worker{Progress: step.Record.Progress} })
	if w.dir == "" {
		if w.dir, err = os.MkdirTemp(n.ScratchDir, "handover"); err != nil {
			return err
		}
	}
	job := handover.Job{
		Handover: step.Record, Local: n.loopback(), Dir: w.dir, Lease: w.leaseFile(),
		BytesPerSecond: step.BytesPerSecond, Spread: step.Spread, CheckedBefore: step.CheckedBefore,
	}
	if n.Auth != nil {
		job.AuthFile = n.Auth.Path()
	}
	if err := handover.RenewLease(job.Lease, lease); err != nil {
		return err
	}
	ctx, w.cancel = context.WithCancel(ctx)
	w.running.Go(func() {
		err := handover.Spawn(ctx, n.Worker, job, func(progress agentapi.Progress) {
			w.update(func(last *move.Worker) { last.Progress = progress })
		})
		w.update(func(last *move.Worker) { last.Ended, last.Err = true, err })
		ended()
	})
	return nil
}

func (w *worker) renew(lease time.Time) {
	if w.dir != "" {
		_ = handover.RenewLease(w.leaseFile(), lease) // The worker says so when its lease runs out.
	}
}

func (w *worker) leaseFile() string { return filepath.Join(w.dir, "lease") }

func (w *worker) stop() {
	if w.cancel != nil {
		w.cancel()
	}
	w.running.Wait()
}

func (w *worker) close() {
	if w.stop(); w.dir != "" {
		_ = os.RemoveAll(w.dir) // The volume goes with the pod.
	}
}

func (w *worker) state() (last move.Worker) {
	w.update(func(current *move.Worker) { last = *current })
	return last
}

func (w *worker) update(change func(*move.Worker)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.last)
}
