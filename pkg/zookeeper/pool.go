package zookeeper

import (
	"context"
	"slices"
	"sync"
)

type poolKey struct {
	servers, scope string
	credentials    Credentials
}

func (t Target) key() poolKey {
	return poolKey{Address{Servers: slices.Sorted(slices.Values(t.Address.Servers))}.String(), t.Scope, t.Credentials}
}

// Pool shares one session among all users of an ensemble with the same credentials, whatever their chroots.
// The zero value is ready.
type Pool struct {
	mu      sync.Mutex
	entries map[poolKey]*poolEntry
	held    map[string][]poolKey
	closed  bool
}

type poolEntry struct {
	keeper *Keeper
	stop   context.CancelFunc
	users  map[string]func()
}

// Session returns the target's session or why there is none, without blocking. It calls notify, which must
// not block, when that changes and when something that the user read through the session does.
func (p *Pool) Session(target Target, user string, notify func()) (*Session, error) {
	keeper := p.join(target, user, notify)
	if keeper == nil {
		return nil, ErrDisconnected
	}
	session, err := keeper.Session()
	if err != nil {
		return nil, err
	}
	view := session.Watching(user, notify)
	view.chroot, view.access = target.Address.Chroot, target.Access
	return view, nil
}

// join returns nil once the pool is closed.
func (p *Pool) join(target Target, user string, notify func()) *Keeper {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	if p.entries == nil {
		p.entries, p.held = map[poolKey]*poolEntry{}, map[string][]poolKey{}
	}
	key := target.key()
	entry := p.entries[key]
	if entry == nil {
		ctx, stop := context.WithCancel(context.Background())
		entry = &poolEntry{stop: stop, users: map[string]func(){}}
		entry.keeper = target.Keep(ctx, func() { p.notifyUsers(entry) })
		p.entries[key] = entry
	}
	if entry.users[user] == nil {
		p.held[user] = append(p.held[user], key)
	}
	entry.users[user] = notify
	return entry.keeper
}

func (p *Pool) notifyUsers(entry *poolEntry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, notify := range entry.users {
		notify()
	}
}

// Release gives up all of a user's sessions but those to keep. A session ends with its last user.
func (p *Pool) Release(user string, keep ...Target) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := slices.DeleteFunc(p.held[user], func(key poolKey) bool {
		if slices.ContainsFunc(keep, func(t Target) bool { return t.key() == key }) {
			return false
		}
		entry := p.entries[key]
		if delete(entry.users, user); len(entry.users) == 0 {
			entry.stop()
			delete(p.entries, key)
		}
		return true
	})
	if delete(p.held, user); len(kept) > 0 {
		p.held[user] = kept
	}
}

// Close ends every session, and opens none for a user that is still at work.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.entries {
		entry.stop()
	}
	p.entries, p.held, p.closed = nil, nil, true
}
