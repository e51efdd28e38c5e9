package member

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	reportInterval = 50 * time.Millisecond
	// A failover or a takeover is over by then, so what still keeps a member out is a fault.
	outsidePatience = 15 * time.Second
)

var errNotTaken = errors.New("the group's master does not take it, and no slave replaces that: see their logs")

// troubles holds how each kind of call last ended.
type troubles struct {
	mu                                          sync.Mutex
	reading, writing, dialing, calling, purging error
}

func (t *troubles) note(last *error, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*last = err
}

func (t *troubles) last(last *error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *last
}

// obstacle says what has kept a member outside its group for so long, or nil if that may yet pass by itself.
func (t *troubles) obstacle(waited time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.reading != nil && !errors.Is(t.reading, zookeeper.ErrConnecting):
		return t.reading
	case errors.Is(t.dialing, mirror.ErrStranger) || errors.Is(t.dialing, fs.ErrNotExist):
		return t.dialing
	case waited > outsidePatience:
		return cmp.Or(t.reading, t.writing, t.dialing, errNotTaken)
	}
	return nil
}

var roleNames = map[group.Role]agentapi.Role{group.Master: agentapi.Master, group.Slave: agentapi.Slave}

// keepReport returns whether the member has ever been in sync.
func (l *Life) keepReport(ctx context.Context) (synced bool) {
	moves := moveWatch{Life: l}
	for since, serving := time.Now(), false; agent.Pause(ctx, reportInterval) == nil; {
		state := l.State()
		if serving && !state.Serving {
			l.signal() // It is about to need ZooKeeper, and a read shows whether its session still works.
		}
		serving = state.Serving
		synced = synced || state.Role != group.Outside
		move := moves.look(ctx, state)
		l.Report.Update(func(s *agentapi.Status) { s.Role, s.Handover = roleNames[state.Role], move })
		switch {
		case l.leaving.Load():
			l.Report.Enter(agentapi.Leaving)
		case state.Role != group.Outside:
			l.Report.Enter(agentapi.Joined)
		case state.Filling:
			l.Report.Enter(agentapi.Syncing)
		case !synced:
			l.Report.Enter(agentapi.Starting)
			l.Report.Obstruct(l.troubles.obstacle(time.Since(since)))
		}
	}
	l.Report.Update(func(s *agentapi.Status) { s.Handover = nil })
	if !l.leaving.Load() {
		l.Report.Enter(agentapi.Starting)
	}
	return synced
}
