// Package handover moves the keys of a node that joins or leaves a ring. It speaks only to ARCUS servers: the order of
// the steps, the lock and the switch are the caller's.
package handover

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// So many servers are worked on at once. It bounds memory, and the connections to the node's own server.
const parallelNodes = 4

// Job is one step of a hand-over.
type Job struct {
	agentapi.Handover
	// Local is the node's server on loopback, where it admits connections past its limit. Without it Node is dialled.
	Local string `json:"local,omitempty"`
	// Dir holds the ledgers from one step to the next.
	Dir            string `json:"dir,omitempty"`
	BytesPerSecond int64  `json:"bytesPerSecond,omitempty"`
	// Spread is the least time for copying onto nodes that have to evict for it.
	Spread time.Duration `json:"spread,omitempty"`
	// ToPurge lists the nodes that Purging works on.
	ToPurge []string `json:"toPurge,omitempty"`
	// CheckedBefore, unless it is zero, limits comparing to the copies that were last compared before it.
	CheckedBefore time.Time `json:"checkedBefore,omitzero"`
	// Lease, unless it is empty, names a file. Copying ends once its time of modification has passed: see RenewLease.
	Lease string `json:"lease,omitempty"`
	// AuthFile, unless it is empty, holds the agentapi.Auth by which to log in.
	AuthFile string `json:"authFile,omitempty"`
}

// Worker does a job.
type Worker struct {
	job Job
	// with and without are the rings with the node and without it.
	with, without ring.Ring
	throttle      throttle
	dialer        arcus.Dialer

	mu             sync.Mutex
	progress       agentapi.Progress
	scanned, total int64
}

// NewWorker returns a worker whose progress continues that of the job.
func NewWorker(job Job) *Worker {
	return &Worker{
		job: job, progress: job.Progress, throttle: newThrottle(job.BytesPerSecond), dialer: arcus.Dialer{Connect: job.connector(), Login: job.login},
		with: ring.New(slices.Concat(job.Peers, []string{job.Node})), without: ring.New(job.Peers),
	}
}

// login reads the file each time, since a step can outlast a password.
func (j Job) login(ctx context.Context, conn *arcus.Conn) error {
	if j.AuthFile == "" {
		return nil
	}
	file, err := agentapi.OpenAuthFile(j.AuthFile)
	if err != nil {
		return err
	}
	return file.Login(ctx, conn)
}

// Run does the job's step. Scrubbing and Purging are for callers that keep no log of purges.
func (w *Worker) Run(ctx context.Context) error {
	switch w.job.Step {
	case agentapi.Copying:
		return w.copyAll(ctx)
	case agentapi.CatchingUp:
		return w.onLanes(ctx, func(l *lane) error { return l.compare(true) })
	case agentapi.Verifying, agentapi.Rechecking:
		return w.onLanes(ctx, func(l *lane) error { return l.compare(false) })
	case agentapi.Scrubbing:
		return Servers{w.dialer}.Scrub(ctx, w.job.Peers)
	case agentapi.Purging:
		return w.purge(ctx)
	}
	return fmt.Errorf("%q is no step for a worker", w.job.Step)
}

// Progress may be called while Run is at work.
func (w *Worker) Progress() (progress agentapi.Progress) {
	w.note(func(p *agentapi.Progress) { progress = *p })
	return progress
}

func (w *Worker) note(change func(*agentapi.Progress)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.progress)
}

func (w *Worker) sources() []string {
	if w.job.Direction == agentapi.Join {
		return w.job.Peers
	}
	return []string{w.job.Node}
}

// moves reports whether a key is among those that change owner.
func (w *Worker) moves(key string) bool {
	return w.with.Owner(key) == w.job.Node
}

func (w *Worker) route(node string) string {
	if node == w.job.Node && w.job.Local != "" {
		return w.job.Local
	}
	return node
}

func (w *Worker) routes(nodes []string) []string {
	addresses := make([]string, len(nodes))
	for i, node := range nodes {
		addresses[i] = w.route(node)
	}
	return addresses
}

// onEach stops at the first error.
func onEach(ctx context.Context, nodes []string, work func(ctx context.Context, node string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelNodes)
	for _, node := range nodes {
		group.Go(func() error {
			ctx, hangUp := context.WithCancel(ctx)
			defer hangUp()
			if err := work(ctx, node); err != nil {
				return fmt.Errorf("node %s: %w", node, err)
			}
			return nil
		})
	}
	return group.Wait()
}
