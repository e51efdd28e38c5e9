// Package registry reads and writes the znodes through which ARCUS nodes and clients find each other.
package registry

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	plainRoot      = "/arcus"
	replicatedRoot = "/arcus_repl"
	claimRoot      = "/arcus_operator"

	cacheLists  = "/cache_list"
	clientLists = "/client_list"
	groupLists  = "/group_list"
	mappings    = "/cache_server_mapping"
)

// EnsureBaseTree creates the znodes under which ARCUS services are registered.
func EnsureBaseTree(ctx context.Context, session *zookeeper.Session) error {
	for _, root := range []string{plainRoot + cacheLists, plainRoot + clientLists, plainRoot + mappings} {
		_, err := session.Get(ctx, root)
		if errors.Is(err, zk.ErrNoNode) {
			err = session.Create(ctx, root, nil)
		}
		// Whoever closed one off with an ACL has made it already.
		if err != nil && !errors.Is(err, zk.ErrNodeExists) && !errors.Is(err, zk.ErrNoAuth) {
			return err
		}
	}
	return nil
}

// Service is one service code on one ensemble.
type Service struct {
	Session *zookeeper.Session
	Code    string
	// Replicated services have a tree of their own.
	Replicated bool
}

// Ring lists the members of the service, whoever runs them.
func (s Service) Ring(ctx context.Context) ([]Entry, error) {
	names, err := s.Session.Children(ctx, s.cacheList())
	if errors.Is(err, zk.ErrNoNode) {
		return nil, nil
	}
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i] = Entry(name)
	}
	return entries, err
}

// SessionOf returns the ZooKeeper session that holds an entry, or 0 if the entry is gone or persistent. It tells
// one run of a server from the next.
func (s Service) SessionOf(ctx context.Context, entry Entry) (int64, error) {
	node, err := s.Session.Get(ctx, s.entryPath(entry))
	if err != nil {
		return 0, ignoreMissing(err)
	}
	return node.EphemeralOwner, nil
}

// Remove takes an entry out of the ring, and out of its group, if the given session still holds it. A persistent entry
// stays: it changes only together with its group's record.
func (s Service) Remove(ctx context.Context, entry Entry, session int64) error {
	path := s.entryPath(entry)
	node, err := s.Session.Get(ctx, path)
	if err != nil || session == 0 || node.EphemeralOwner != session {
		return ignoreMissing(err)
	}
	// A successor's entry has the same name and version. A write gives this one a version of its own.
	stat, err := s.Session.Set(ctx, path, node.Data, node.Version)
	if err != nil || stat.EphemeralOwner != session {
		return ignoreMissing(err)
	}
	held, err := s.heldInGroup(ctx, entry.Group(), session)
	if err != nil {
		return err
	}
	held[path] = stat.Version
	return ignoreMissing(s.Session.DeleteTogether(ctx, held))
}

// CheckJoin returns why the server at address (ip:port), mapped as node (hostname:port), would fail to
// join this service or would join another.
func (s Service) CheckJoin(ctx context.Context, address, node string) error {
	// The server looks for its IP address first, so a leftover mapping there hides ours.
	for _, name := range []string{address, node} {
		codes, err := s.Session.Children(ctx, s.mappingPath(name))
		if name == address && errors.Is(err, zk.ErrNoNode) {
			continue
		}
		if err != nil {
			return err
		}
		if len(codes) != 1 || !s.isMappedBy(codes[0]) {
			return fmt.Errorf("znode %s maps this node to %q, not to %q: delete that znode, unless a server outside Kubernetes has this address",
				s.mappingPath(name), codes, s.Code)
		}
		break
	}
	_, err := s.Session.Get(ctx, s.cacheList())
	return err
}

// Evicted reports whether the operator removed the given session's entry because its pod no longer exists.
func (s Service) Evicted(ctx context.Context, node string, session int64) (bool, error) {
	mapping, err := s.Session.Get(ctx, s.mappingPath(node))
	if err != nil {
		return false, ignoreMissing(err)
	}
	return session != 0 && parseMark(mapping.Data).EvictedSession == session, nil
}

func (s Service) isMappedBy(child string) bool {
	code, _ := parseMappingChild(child)
	return code == s.Code
}

func (s Service) root() string {
	if s.Replicated {
		return replicatedRoot
	}
	return plainRoot
}

func (s Service) cacheList() string              { return s.root() + cacheLists + "/" + s.Code }
func (s Service) clientList() string             { return s.root() + clientLists + "/" + s.Code }
func (s Service) claimPath() string              { return claimRoot + "/" + s.Code }
func (s Service) entryPath(entry Entry) string   { return s.cacheList() + "/" + string(entry) }
func (s Service) mappingPath(node string) string { return s.root() + mappings + "/" + node }

// lists returns the znodes that the service has one of.
func (s Service) lists() []string {
	if s.Replicated {
		return []string{s.cacheList(), s.clientList(), s.groupList()}
	}
	return []string{s.cacheList(), s.clientList()}
}

func ignoreMissing(err error) error {
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	return err
}
