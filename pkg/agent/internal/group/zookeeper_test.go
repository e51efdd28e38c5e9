package group_test

import (
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
)

type zookeeper struct {
	record  group.Record
	version int32
	// changes counts the writes and the losses, for watches.
	changes int
	// late are writes that arrive after their session has been given up.
	late []lateWrite
}

type lateWrite struct {
	group.Write
	at time.Duration
}

// session does one call at a time, as the agent does.
type session struct {
	online, stale bool
	watched       int
	waiting       group.Effect
	sendAt        time.Duration
	// answer is on its way until answerAt.
	answer   []group.Event
	answerAt time.Duration
}

func (w *world) apply(write group.Write) bool {
	if write.Version != w.version {
		return false
	}
	if write.Record.Founder != w.record.Founder {
		w.checkFounding(w.record)
	}
	w.record, w.version, w.changes = write.Record, w.version+1, w.changes+1
	w.tell("record %d: master %s, slaves %v, claimed %t", w.record.Revision, w.record.Master.Life, w.record.Slaves, w.record.Claimed)
	return true
}

func (w *world) landLateWrites() {
	w.late = slices.DeleteFunc(w.late, func(late lateWrite) bool {
		if late.at <= w.now {
			w.apply(late.Write)
		}
		return late.at <= w.now
	})
}

func (p *process) request(effect group.Effect) {
	if p.waiting != nil {
		p.fail("%s has two requests under way", p.self.Life)
	}
	p.waiting, p.sendAt = effect, p.now+p.between(0, 60*time.Millisecond)
}

func (p *process) talkToZooKeeper() {
	cut := p.now < p.seat.offlineUntil
	switch {
	case p.answer != nil:
		if answer := p.answer; p.now >= p.answerAt {
			p.answer = nil
			for _, event := range answer {
				p.step(event)
			}
		}
	case p.waiting != nil:
		if p.now >= p.sendAt {
			p.send(cut)
		}
	case cut && p.online && p.random.IntN(100) == 0: // It takes a while to notice.
		p.online = false
		p.step(group.Offline{})
	case !cut && (!p.online || p.stale || p.watched != p.changes):
		p.online, p.stale, p.watched = true, false, p.changes
		p.answer, p.answerAt = []group.Event{group.Seen{Record: p.record, Version: p.version, Listed: true}}, p.now+p.latency()
	}
}

func (p *process) send(cut bool) {
	request, outcome := p.waiting, group.Refused
	p.waiting, p.stale, p.answerAt = nil, true, p.now+p.latency()
	write, isWrite := request.(group.Write)
	switch confirm, _ := request.(group.Confirm); {
	case !p.online:
	case cut:
		if isWrite && p.random.IntN(2) == 0 {
			p.late = append(p.late, lateWrite{write, max(p.now, p.seat.muteUntil[p.seat]) + p.between(0, 8*time.Second)})
		}
		p.online, p.answerAt = false, p.now+p.between(0, 5*time.Second)
		p.answer = []group.Event{group.Wrote{Outcome: group.Uncertain}, group.Offline{}}
		return
	case isWrite && p.apply(write), !isWrite && confirm.Version == p.version:
		outcome = group.Committed
	}
	p.answer = []group.Event{group.Wrote{Outcome: outcome}}
}
