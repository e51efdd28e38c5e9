package simulation

import (
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/purgelog"
)

// write has a client set or delete a key. One in three goes by a ring that is up to ClientLag old.
func (w *world) write(key int) {
	ring := w.zk.nodes
	if lag := min(w.upTo(purgelog.ClientLag), w.now.Sub(w.clientsSince)); w.chance(1.0 / 3) {
		ring = w.zk.ringAt(w.now.Add(-lag))
	}
	owner, believed := w.owner(key, w.zk.lastRing()...), w.owner(key, ring...)
	if believed == "" || !w.node(believed).answers() {
		return
	}
	if owner != believed && owner != "" && w.node(owner).server != nil {
		if v := &w.node(owner).values[key]; v.version != 0 && !v.isCopy {
			v.overtaken = true
		}
	}
	w.latest[key]++
	written := value{version: w.latest[key]}
	if w.chance(0.2) {
		written = value{}
	}
	w.node(believed).values[key] = written
	w.note("a client sets key %d on %s to %+v", key, believed, written)
}

// scale adds a node or asks one to go.
func (n *node) scale() {
	switch n.wanted = !n.wanted; {
	case n.wanted:
		n.start()
	case n.agent != nil:
		n.agent.stopping = true
	case n.server != nil:
		n.kill()
	}
}

type fault struct {
	name  string
	cause func(n *node)
}

var faults = []fault{
	{"the server dies", func(n *node) {
		if n.foreign {
			n.kill()
		} else {
			n.killServer()
		}
	}},
	{"the container dies", (*node).kill},
	{"the container dies, and the operator takes it out of the ring", func(n *node) {
		if n.kill(); n.reachesZooKeeper() {
			n.delist(n)
		}
	}},
	{"its entry is deleted", func(n *node) {
		if n.reachesZooKeeper() {
			n.delist(n)
		}
	}},
	{"the container freezes", func(n *node) { n.losesTouch(&n.frozenUntil) }},
	{"it is cut off from ZooKeeper", func(n *node) { n.losesTouch(&n.cutOffUntil) }},
	{"clients take all its connections", func(n *node) { n.crowdedUntil = n.now.Add(n.upTo(90 * time.Second)) }},
	{"ZooKeeper is away", func(n *node) { n.outage(n.upTo(15 * time.Second)) }},
	{"ZooKeeper ends every session", func(n *node) {
		n.zk.lock = lock{}
		n.outage(0)
		for _, i := range n.random.Perm(len(n.nodes)) {
			n.after(n.latency(), func() { n.delist(n.nodes[i]) })
		}
	}},
	{"migration is switched on or off", func(n *node) {
		if n.zk.migration == nil {
			n.zk.migration = &agentapi.Migration{TimeLimitSeconds: 5 + n.random.Int32N(60)}
		} else {
			n.zk.migration = nil
		}
	}},
}

func (n *node) losesTouch(until *time.Time) {
	if end := n.now.Add(n.upTo(30 * time.Second)); end.After(*until) {
		*until = end
	}
	end := *until
	n.expireEntry(func() bool { return !n.now.Before(end) })
	if a := n.agent; a != nil {
		a.dropSession()
		a.wake()
	}
}

func (w *world) outage(length time.Duration) {
	if end := w.now.Add(length); end.After(w.zk.downUntil) {
		w.zk.downUntil = end
	}
	for _, n := range w.nodes {
		if n.agent != nil {
			n.agent.dropSession()
			n.agent.wake()
		}
	}
}
