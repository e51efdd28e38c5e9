package zookeeper

import (
	"context"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
)

// Transaction gathers writes that happen together or not at all.
type Transaction struct {
	session  *Session
	requests []any
	paths    []string
}

// Begin starts an empty transaction.
func (s *Session) Begin() *Transaction { return &Transaction{session: s} }

// Create adds the making of a persistent znode whose parent exists.
func (t *Transaction) Create(name string, data []byte) {
	t.create(name, data, zk.FlagPersistent)
}

func (t *Transaction) create(name string, data []byte, flags int32) {
	t.add(name, &zk.CreateRequest{Path: t.session.full(name), Data: data, Acl: t.session.Access().ACLFor(name), Flags: flags})
}

// Set adds the replacing of a znode's data.
func (t *Transaction) Set(name string, data []byte, version int32) {
	t.add(name, &zk.SetDataRequest{Path: t.session.full(name), Data: data, Version: version})
}

// Delete adds the removal of a znode, which must exist.
func (t *Transaction) Delete(name string, version int32) {
	t.add(name, &zk.DeleteRequest{Path: t.session.full(name), Version: version})
}

// Check adds the condition that a znode is at a version. Unlike a read, it is answered only by a quorum.
func (t *Transaction) Check(name string, version int32) {
	t.add(name, &zk.CheckVersionRequest{Path: t.session.full(name), Version: version})
}

func (t *Transaction) add(name string, request any) {
	t.requests, t.paths = append(t.requests, request), append(t.paths, t.session.full(name))
}

// Commit does nothing if the transaction is empty.
func (t *Transaction) Commit(ctx context.Context) error {
	if len(t.requests) == 0 {
		return nil
	}
	_, err := write(ctx, t.session, func() ([]zk.MultiResponse, error) { return t.session.link.conn.Multi(t.requests...) })
	return describe("writing", strings.Join(slices.Compact(slices.Sorted(slices.Values(t.paths))), " and "), err)
}

// ReplaceEphemerals deletes some znodes and makes others that end with the session, all or nothing.
func (s *Session) ReplaceEphemerals(ctx context.Context, remove, create []string, data []byte) error {
	t := s.Begin()
	for _, name := range remove {
		t.Delete(name, AnyVersion)
	}
	for _, name := range create {
		t.create(name, data, zk.FlagEphemeral)
	}
	return t.Commit(ctx)
}

// DeleteTogether removes all of the znodes, each at its version, or none.
func (s *Session) DeleteTogether(ctx context.Context, versions map[string]int32) error {
	t := s.Begin()
	for name, version := range versions {
		t.Delete(name, version)
	}
	return t.Commit(ctx)
}
