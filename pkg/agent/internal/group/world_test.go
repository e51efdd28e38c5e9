package group_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
)

// flaws are what a run does wrong on purpose, to show that the checks notice.
type flaws struct {
	ignoresLeases, ignoresSlaves bool
	// fastestClock is how many times as fast as another a clock may run. The protocol allows 1.1.
	fastestClock float64
}

// world is a group, its ZooKeeper and its clients, which write ever higher numbers to one key.
type world struct {
	flaws
	random *rand.Rand
	now    time.Duration
	seats  []*seat
	links  []*link
	lives  int
	zookeeper

	written, acknowledged int64
	// keeper is the founder under whom the last write was acknowledged.
	keeper group.Life
	reads  int
	story  []string
	breach string
}

// seat is a pod's place. Its faults end by themselves at the given times.
type seat struct {
	host, address string
	pods          int
	process       *process
	downUntil     time.Duration

	pausedUntil, hangsUntil, offlineUntil time.Duration
	// muteUntil says until when what it sends to a seat is held up (to itself: to ZooKeeper too),
	// and rejectsUntil until when dialing it is refused.
	muteUntil    map[*seat]time.Duration
	rejectsUntil time.Duration
	// impairedUntil is the end of the last fault of any kind.
	impairedUntil time.Duration
}

func newWorld(seed uint64, wrong flaws) *world {
	w := &world{flaws: wrong, random: rand.New(rand.NewPCG(seed, 0)), zookeeper: zookeeper{version: -1}}
	for i := range 2 + w.random.IntN(2) {
		s := &seat{host: fmt.Sprint("seat", i), muteUntil: map[*seat]time.Duration{}}
		s.move()
		w.seats = append(w.seats, s)
	}
	return w
}

func (s *seat) move() {
	s.pods++
	s.address = fmt.Sprint(s.host, "/", s.pods)
}

func (w *world) between(from, to time.Duration) time.Duration {
	return from + time.Duration(w.random.Int64N(int64(to-from)))
}

// latency is mostly next to nothing, and now and then long.
func (w *world) latency() time.Duration {
	if w.random.IntN(200) == 0 {
		return w.between(0, 400*time.Millisecond)
	}
	return w.between(0, 10*time.Millisecond)
}

func (w *world) tell(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf("%8.3f ", w.now.Seconds())+fmt.Sprintf(format, args...))
}

func (w *world) fail(format string, args ...any) {
	if w.tell(format, args...); w.breach == "" {
		w.breach = fmt.Sprintf(format, args...)
	}
}

// pass lets time go by.
func (w *world) pass(duration time.Duration) {
	for end := w.now + duration; w.now < end && w.breach == ""; {
		w.now += w.between(time.Millisecond, 50*time.Millisecond)
		w.landLateWrites()
		for _, i := range w.random.Perm(len(w.seats)) {
			switch s := w.seats[i]; {
			case s.process == nil && w.now >= s.downUntil:
				w.start(s)
			case s.process != nil && w.now >= s.pausedUntil:
				s.process.run()
			}
		}
		w.links = slices.DeleteFunc(w.links, func(l *link) bool { return l.ends[0].closed && l.ends[1].closed })
	}
}

func (w *world) reaches(from, to *seat) bool { return w.now >= from.muteUntil[to] }

// read is the promise. Keys may be lost only with every member that had them.
func (w *world) read(p *process) {
	switch w.reads++; {
	case p.value != 0 && p.value < w.acknowledged:
		w.fail("%s reads %d after %d was acknowledged", p.self.Life, p.value, w.acknowledged)
	case p.value == 0 && w.acknowledged > 0 && p.machine.View().Record.Founder == w.keeper:
		w.fail("%s has lost the key", p.self.Life)
	}
}

// checkWelcome is a client that hears of each record at once. Whoever that names may have it wait, but not send it away.
func (w *world) checkWelcome(p *process) {
	isMaster := w.record.Master.Life == p.self.Life
	listed := isMaster || slices.ContainsFunc(w.record.Slaves, func(slave group.Member) bool { return slave.Life == p.self.Life })
	if verdict := p.machine.Duty().Admit(p.clock(), isMaster); listed && verdict != group.Run && verdict != group.Hold {
		w.fail("%s turns away a client that the record has sent", p.self.Life)
	}
}

// checkFounding lets a group start anew only if none of its members could have gone on.
func (w *world) checkFounding(former group.Record) {
	for _, member := range append(slices.Clone(former.Slaves), former.Master) {
		for _, s := range w.seats {
			if s.process != nil && s.process.self.Life == member.Life && w.now > s.impairedUntil+20*time.Second {
				w.fail("the group was started anew though %s was well", member.Life)
			}
		}
	}
}

// isWhole reports whether every seat serves, and is listed.
func (w *world) isWhole() bool {
	return len(w.record.Entries("g")) == len(w.seats) && !slices.ContainsFunc(w.seats, func(s *seat) bool {
		return s.process == nil || !s.process.serves() || s.process.leavingSince > 0
	})
}
