package simulation

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

const sessionTimeout = 10 * time.Second

var errZooKeeper = errors.New("ZooKeeper is unreachable")

type zooKeeper struct {
	downUntil time.Time
	sessions  int

	position purgelog.Position
	// nodes and entered are the ring's entries and their zxids. Neither is written to.
	nodes   []string
	entered []int64
	history []pastRing

	log        purgelog.Log
	logVersion int
	migration  *agentapi.Migration
	record     *agentapi.Handover
	lock       lock
	outcomes   []agentapi.Handover
}

type pastRing struct {
	until time.Time
	nodes []string
}

type lock struct {
	id      string
	session int
}

func (w *world) setRing(nodes []string, entered []int64) {
	zk := &w.zk
	zk.history = append(zk.history, pastRing{w.now, zk.nodes})
	zk.nodes, zk.entered = nodes, entered
	zk.position = purgelog.Position{Created: 1, Version: zk.position.Version + 1, Zxid: zk.position.Zxid + 1, Entries: int32(len(nodes))}
	w.note("the ring is %v", nodes)
	w.fireWatches()
}

func (w *world) enter(n *node) {
	n.paused = false
	w.setRing(append(slices.Clip(w.zk.nodes), n.address), append(slices.Clip(w.zk.entered), w.zk.position.Zxid+1))
}

func (w *world) delist(n *node) {
	if i := slices.Index(w.zk.nodes, n.address); i >= 0 {
		n.paused = true
		w.setRing(slices.Delete(slices.Clone(w.zk.nodes), i, i+1), slices.Delete(slices.Clone(w.zk.entered), i, i+1))
	}
}

// entryOf returns 0 for a node that is not in the ring.
func (zk *zooKeeper) entryOf(n *node) int64 {
	if i := slices.Index(zk.nodes, n.address); i >= 0 {
		return zk.entered[i]
	}
	return 0
}

func (zk *zooKeeper) ringAt(then time.Time) []string {
	nodes := zk.nodes
	for i := len(zk.history) - 1; i >= 0 && zk.history[i].until.After(then); i-- {
		nodes = zk.history[i].nodes
	}
	return nodes
}

// lastRing is the present one or, if that is empty, the one before.
func (zk *zooKeeper) lastRing() []string {
	if len(zk.nodes) == 0 && len(zk.history) > 0 {
		return zk.history[len(zk.history)-1].nodes
	}
	return zk.nodes
}

func (w *world) hasPods() bool {
	return slices.ContainsFunc(w.zk.nodes, func(address string) bool { return !w.node(address).foreign })
}

func (w *world) ringSince(log purgelog.Log) purgelog.Ring {
	zk := &w.zk
	ring := purgelog.Ring{Position: zk.position, Nodes: zk.nodes, HasPods: w.hasPods()}
	for i, zxid := range zk.entered {
		if zxid > log.Ring.Zxid {
			ring.Entered = append(ring.Entered, zk.nodes[i])
		}
	}
	return ring
}

func (w *world) fireWatches() {
	for _, n := range w.nodes {
		if n.agent != nil {
			n.agent.wake()
		}
	}
}

// expire runs do once ZooKeeper has been up for a session timeout without word from its client.
func (w *world) expire(do func()) {
	w.after(sessionTimeout, func() {
		if silence := w.now.Sub(w.zk.downUntil); silence < sessionTimeout {
			w.after(-silence, func() { w.expire(do) })
			return
		}
		do()
	})
}

// dropSession ends an agent's connection. Its lock stays until the session expires, unless the next session takes it over.
func (a *agent) dropSession() {
	session := a.session
	a.zk.sessions++
	a.session = a.zk.sessions
	a.expire(func() {
		if a.zk.lock.session == session {
			a.note("the lock expires")
			a.zk.lock = lock{}
			a.fireWatches()
		}
	})
}

// call is one request on a session. A failure may come before or after it has taken effect.
func (a *agent) call(session int, request func(), failed func(error), succeeded func()) {
	a.later(a.latency(), func() {
		reaches := session == a.session && a.self.reachesZooKeeper()
		unlucky := reaches && a.chance(a.failureRate)
		if reaches && (!unlucky || a.chance(0.5)) {
			request()
		}
		if unlucky {
			a.dropSession()
		}
		if reaches && !unlucky {
			a.later(0, succeeded)
		} else {
			a.later(a.upTo(time.Second), func() { failed(errZooKeeper) })
		}
	})
}

// syncLog brings the log up to the ring and amends it, with as many separate calls as the real agent.
func (a *agent) syncLog(session int, amend func(purgelog.Log) purgelog.Log, failed func(error), done func(purgelog.Log, *agentapi.Handover)) {
	var stored purgelog.Log
	var version int
	var ring purgelog.Ring
	var record *agentapi.Handover
	zk := &a.zk
	write := func() {
		log := amend(stored.Advance(ring, record))
		if reflect.DeepEqual(log, stored) {
			done(log, record)
			return
		}
		var won bool
		a.call(session, func() {
			if won = zk.logVersion == version; won {
				zk.log, zk.logVersion = log, version+1
				a.note("%s writes the log %+v", a.self.address, log)
				a.fireWatches()
			}
		}, failed, func() {
			if won {
				done(log, record)
			} else {
				a.syncLog(session, amend, failed, done)
			}
		})
	}
	a.call(session, func() { stored, version = zk.log, zk.logVersion }, failed, func() {
		a.call(session, func() { ring = a.ringSince(stored) }, failed, func() {
			a.call(session, func() { record = zk.record }, failed, write)
		})
	})
}
