package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
)

// AnyVersion matches every version of a znode.
const AnyVersion = -1

// Session is a ZooKeeper session that lasts as long as its connection. Paths are relative to the chroot.
// Errors wrap those of go-zookeeper, such as zk.ErrNoNode.
type Session struct {
	link   *link
	chroot string

	watcherID string
	notify    func()
	guard     func(context.Context) error
	access    func() Access
}

// Znode is the content of a znode and its metadata.
type Znode struct {
	Data []byte
	*zk.Stat
}

// Watching returns a view of the session whose reads leave a watch behind: notify, which must not block,
// is called once when what was read changes. Views with the same id share their watches.
func (s *Session) Watching(id string, notify func()) *Session {
	view := *s
	view.watcherID, view.notify = id, notify
	return &view
}

// Guarded returns a view of the session that makes a write only if guard returns nil.
func (s *Session) Guarded(guard func(context.Context) error) *Session {
	view := *s
	view.guard = guard
	return &view
}

func write[T any](ctx context.Context, s *Session, request func() (T, error)) (result T, err error) {
	if s.guard != nil {
		if err := s.guard(ctx); err != nil {
			return result, err
		}
	}
	return authorized(ctx, s, request)
}

// ID is what the session's ephemeral znodes name as their owner.
func (s *Session) ID() int64 { return s.link.conn.SessionID() }

// Done is closed when the session is no longer usable.
func (s *Session) Done() <-chan struct{} { return s.link.done }

// Close ends the session and all its views.
func (s *Session) Close() {
	s.link.closed.Store(true)
	s.link.end()
}

// Get reads a znode.
func (s *Session) Get(ctx context.Context, name string) (Znode, error) {
	return read(ctx, s, watch{path: s.full(name)}, func(full string, setWatch bool) (node Znode, err error) {
		if setWatch {
			node.Data, node.Stat, _, err = s.link.conn.GetW(full)
		} else {
			node.Data, node.Stat, err = s.link.conn.Get(full)
		}
		return node, err
	})
}

// Children lists the children of a znode in byte order.
func (s *Session) Children(ctx context.Context, name string) ([]string, error) {
	names, _, err := s.List(ctx, name)
	return names, err
}

// List is Children with the znode's metadata of the same moment.
func (s *Session) List(ctx context.Context, name string) ([]string, *zk.Stat, error) {
	type listing struct {
		names []string
		stat  *zk.Stat
	}
	found, err := read(ctx, s, watch{path: s.full(name), children: true}, func(full string, setWatch bool) (l listing, err error) {
		if setWatch {
			l.names, l.stat, _, err = s.link.conn.ChildrenW(full)
		} else {
			l.names, l.stat, err = s.link.conn.Children(full)
		}
		slices.Sort(l.names)
		return l, err
	})
	return found.names, found.stat, err
}

func read[T any](ctx context.Context, s *Session, w watch, request func(full string, setWatch bool) (T, error)) (T, error) {
	value, err := authorized(ctx, s, func() (T, error) {
		setWatch := s.notify != nil && s.link.subscribe(w, s.watcherID, s.notify)
		value, err := request(w.path, setWatch)
		if setWatch && err != nil {
			s.link.take(w) // A failed read sets no watch.
		}
		return value, err
	})
	return value, describe("reading", w.path, err)
}

// Sync makes the server catch up with the leader, so that the next read is not stale.
func (s *Session) Sync(ctx context.Context) error {
	_, err := call(ctx, s.link, func() (string, error) { return s.link.conn.Sync("/") })
	return describe("syncing", "/", err)
}

// Create makes a persistent znode, and whichever of its ancestors are missing, the chroot included.
func (s *Session) Create(ctx context.Context, name string, data []byte) error {
	return describe("creating", s.full(name), s.create(ctx, s.full(name), data))
}

func (s *Session) create(ctx context.Context, full string, data []byte) error {
	acl := Access{}.ACLFor(full) // The chroot and its ancestors are shared.
	if name, inChroot := strings.CutPrefix(full, s.chroot+"/"); inChroot {
		acl = s.Access().ACLFor("/" + name)
	}
	request := func() (string, error) { return s.link.conn.Create(full, data, zk.FlagPersistent, acl) }
	if _, err := write(ctx, s, request); !errors.Is(err, zk.ErrNoNode) {
		return err
	}
	if err := s.create(ctx, path.Dir(full), nil); err != nil && !errors.Is(err, zk.ErrNodeExists) {
		return err
	}
	_, err := write(ctx, s, request)
	return err
}

// CreateChild makes a persistent znode whose parent exists.
func (s *Session) CreateChild(ctx context.Context, name string, data []byte) error {
	return s.CreateWithACL(ctx, name, data, s.Access().ACLFor(name))
}

// CreateEphemeral makes a znode that ends with the session. With replace, it takes the place of one that exists, and
// nobody sees a gap.
func (s *Session) CreateEphemeral(ctx context.Context, name string, data []byte, replace bool) error {
	if replace {
		return s.ReplaceEphemerals(ctx, []string{name}, []string{name}, data)
	}
	return s.ReplaceEphemerals(ctx, nil, []string{name}, data)
}

// Set replaces the data of a znode that is at the given version.
func (s *Session) Set(ctx context.Context, name string, data []byte, version int32) (*zk.Stat, error) {
	stat, err := write(ctx, s, func() (*zk.Stat, error) { return s.link.conn.Set(s.full(name), data, version) })
	return stat, describe("writing", s.full(name), err)
}

// Delete removes a znode that is at the given version. One that is already gone is no error.
func (s *Session) Delete(ctx context.Context, name string, version int32) error {
	_, err := write(ctx, s, func() (any, error) { return nil, s.link.conn.Delete(s.full(name), version) })
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	return describe("deleting", s.full(name), err)
}

func (s *Session) full(name string) string {
	if name == "/" && s.chroot != "" {
		return s.chroot
	}
	return s.chroot + name
}

func describe(action, full string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s znode %s: %w", action, full, err)
}
