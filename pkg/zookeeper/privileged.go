package zookeeper

import (
	"context"

	"github.com/go-zookeeper/zk"
)

// Authenticate gives the session, and every view of it, the rights of a digest user. The password travels
// in the clear.
func (s *Session) Authenticate(ctx context.Context, user, password string) error {
	_, err := call(ctx, s.link, func() (any, error) { return nil, s.link.conn.AddAuth("digest", []byte(user+":"+password)) })
	return err
}

// ACL reads the permissions of a znode.
func (s *Session) ACL(ctx context.Context, name string) ([]zk.ACL, error) {
	acl, _, err := s.Inspect(ctx, name)
	return acl, err
}

// Inspect reads all of a znode but its data.
func (s *Session) Inspect(ctx context.Context, name string) ([]zk.ACL, *zk.Stat, error) {
	type metadata struct {
		acl  []zk.ACL
		stat *zk.Stat
	}
	found, err := authorized(ctx, s, func() (m metadata, err error) {
		m.acl, m.stat, err = s.link.conn.GetACL(s.full(name))
		return m, err
	})
	return found.acl, found.stat, describe("reading the ACL of", s.full(name), err)
}

// SetACL replaces the permissions of a znode.
func (s *Session) SetACL(ctx context.Context, name string, acl []zk.ACL) error {
	_, err := write(ctx, s, func() (*zk.Stat, error) { return s.link.conn.SetACL(s.full(name), acl, AnyVersion) })
	return describe("writing the ACL of", s.full(name), err)
}

// CreateWithACL makes a persistent znode whose parent exists.
func (s *Session) CreateWithACL(ctx context.Context, name string, data []byte, acl []zk.ACL) error {
	_, err := write(ctx, s, func() (string, error) { return s.link.conn.Create(s.full(name), data, zk.FlagPersistent, acl) })
	return describe("creating", s.full(name), err)
}

// CreateTogether makes all of the persistent znodes, in their order, or none.
func (s *Session) CreateTogether(ctx context.Context, znodes []zk.CreateRequest) error {
	requests := make([]any, len(znodes))
	for i, node := range znodes {
		node.Path = s.full(node.Path)
		requests[i] = &node
	}
	_, err := write(ctx, s, func() ([]zk.MultiResponse, error) { return s.link.conn.Multi(requests...) })
	return describe("creating", s.full(znodes[0].Path), err)
}

// Reconfigure adds servers (configuration lines) and removes others (ids), if the ensemble's configuration
// is at the given version.
func (s *Session) Reconfigure(ctx context.Context, joining, leaving []string, version int64) error {
	_, err := call(ctx, s.link, func() (*zk.Stat, error) { return s.link.conn.IncrementalReconfig(joining, leaving, version) })
	return err
}
