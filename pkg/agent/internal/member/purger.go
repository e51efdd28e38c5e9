package member

import (
	"context"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// Clients get this long to hear of a new group before its keys are dropped here.
const purgeInterval = 3 * time.Second

// purger drops the keys that the member's group does not own. Each member does so by itself, since a slave may hold
// keys that its master has evicted.
type purger struct {
	life *Life
	// purging is held for a whole purge.
	purging sync.Mutex

	mu    sync.Mutex
	debts debts
}

func newPurger(life *Life) *purger { return &purger{life: life} }

func (p *purger) update(change func(debts) debts) debts {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.debts = change(p.debts)
	return p.debts
}

func (p *purger) current() debts { return p.update(func(d debts) debts { return d }) }

// see ends the member's life if the ring has made old values current. A group that is removed in good order has had them dropped.
func (p *purger) see(groups []string) {
	var exposed bool
	p.update(func(d debts) debts {
		d, exposed = d.see(p.life.group, groups)
		return d
	})
	if state := p.life.State; exposed && (state().Role != group.Outside || state().Filling) {
		p.life.Fail("a group left the ring before this member had dropped its old values of that group's keys")
	}
}

func (p *purger) run(ctx context.Context) {
	for owing := false; agent.Pause(ctx, purgeInterval) == nil; {
		if owing {
			if err := p.purge(ctx); err != nil && ctx.Err() == nil {
				p.life.Log.Warn("Could not drop the keys of other groups", "error", err)
			}
		}
		owing = len(p.current().owed) > 0 && p.life.State().Role != group.Outside
	}
}

// purgeNow goes by the newest ring, which the member may not have heard of.
func (p *purger) purgeNow(ctx context.Context) error {
	session, err := p.life.Keeper.Session()
	if err == nil {
		err = session.Sync(ctx)
	}
	if err != nil {
		return err
	}
	stored, err := p.life.roster(session).Read(ctx)
	if err != nil {
		return err
	}
	return p.purgeBy(ctx, append(stored.Groups, p.life.group))
}

func (p *purger) purge(ctx context.Context) error { return p.purgeBy(ctx, p.current().groups) }

func (p *purger) purgeBy(ctx context.Context, groups []string) error {
	p.purging.Lock()
	defer p.purging.Unlock()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn, err := p.life.Server.DialBulk(ctx, p.life.Socket)
	if err != nil {
		return err
	}
	owners, writer := ring.New(groups), conn.Writer()
	if err := conn.FlushReserved(ctx); err != nil {
		return err
	}
	// Keys come through the front, so a command can name each of them.
	err = conn.Scan(func(batch []arcus.Key) error {
		for _, key := range batch {
			if owners.Owner(key.Name) == p.life.group {
				continue
			}
			if err := writer.Delete(key.Name, func(bool) {}); err != nil {
				return err
			}
		}
		return writer.Settle()
	})
	if err == nil {
		p.update(func(d debts) debts { return d.paid(groups) })
	}
	return err
}
