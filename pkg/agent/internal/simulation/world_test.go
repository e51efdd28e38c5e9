// Package simulation drives the real state machines of packages move, sweep and purgelog through a make-believe cluster with a
// make-believe clock. A seed fixes everything, so a run that fails can be repeated.
package simulation

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	keyCount  = 6
	nodeCount = 5
)

type world struct {
	random *rand.Rand
	now    time.Time
	queue  queue
	zk     zooKeeper
	nodes  []*node
	// preference ranks the nodes for each key. Its owner is the first that is in the ring, as on a hash ring.
	preference [keyCount][]string
	// latest is the version of each key's last acknowledged write or deletion.
	latest [keyCount]int
	// clientsSince is when the clients register and begin.
	clientsSince time.Time

	// failureRate is the share of calls that fail.
	failureRate float64
	flaw        flaw
	// trace is nil unless the run is to be explained.
	trace func(string)
}

type action struct {
	at    time.Duration
	order int
	do    func()
}

type queue struct {
	actions []action
	added   int
}

func (q *queue) Len() int      { return len(q.actions) }
func (q *queue) Swap(i, j int) { q.actions[i], q.actions[j] = q.actions[j], q.actions[i] }
func (q *queue) Push(a any)    { q.actions = append(q.actions, a.(action)) } //nolint:forcetypeassert // Only after pushes.

func (q *queue) Less(i, j int) bool {
	a, b := &q.actions[i], &q.actions[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (q *queue) Pop() any {
	q.actions = q.actions[:len(q.actions)-1]
	return nil
}

func (w *world) after(delay time.Duration, do func()) {
	w.queue.added++
	heap.Push(&w.queue, action{w.now.Sub(start) + max(0, delay), w.queue.added, do})
}

// step does the next action, and reports whether there was one.
func (w *world) step() bool {
	if w.queue.Len() == 0 {
		return false
	}
	next := w.queue.actions[0]
	heap.Pop(&w.queue)
	w.now = start.Add(next.at)
	next.do()
	return true
}

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

// latency is mostly short, and sometimes long enough for much else to happen.
func (w *world) latency() time.Duration {
	if w.random.IntN(20) == 0 {
		return w.upTo(300 * time.Millisecond)
	}
	return w.upTo(10 * time.Millisecond)
}

func (w *world) chance(share float64) bool { return w.random.Float64() < share }

func (w *world) note(format string, args ...any) {
	if w.trace != nil {
		w.trace(w.now.Format("04:05.000 ") + fmt.Sprintf(format, args...))
	}
}

func (w *world) node(address string) *node {
	return w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.address == address })]
}

// owner returns "" for an empty ring.
func (w *world) owner(key int, ring ...string) string {
	for _, address := range w.preference[key] {
		if slices.Contains(ring, address) {
			return address
		}
	}
	return ""
}
