package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Claim is one owner's hold on a service code. Any of its methods may be cut off between two writes and
// called again.
type Claim struct {
	Service
	// Owner names the holder. It must stay the same when the holder is restored from a backup.
	Owner string
	// Adopt lets Register take over znodes that no operator made.
	Adopt bool
}

// Register claims the service code and maps exactly the given nodes (hostname:port) to it. It returns the
// znodes that it had registered before and found missing, and writes nothing if all is in place.
func (c Claim) Register(ctx context.Context, nodes []string) (restored []string, err error) {
	claim, isNew, err := c.ensure(ctx, c.claimPath())
	if err != nil {
		return nil, err
	}
	held := parseMark(claim.Data)
	if held.Owner != c.Owner {
		return nil, &ConflictError{c.claimPath(), held.Owner}
	}

	for _, list := range []string{c.cacheList(), c.clientList()} {
		created, err := c.ensureList(ctx, list)
		if err != nil {
			return nil, err
		}
		if created && !isNew {
			restored = append(restored, list)
		}
	}

	// A node is on the claim's list for as long as its mapping may exist.
	nodes = slices.Sorted(slices.Values(nodes))
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(held.Nodes, nodes))))
	if claim, err = c.listNodes(ctx, claim, all); err != nil {
		return nil, err
	}
	for _, node := range all {
		created := false
		if slices.Contains(nodes, node) {
			created, err = c.ensureMapping(ctx, node)
		} else {
			err = c.removeMapping(ctx, node)
		}
		if err != nil {
			return nil, err
		}
		if created && slices.Contains(held.Nodes, node) {
			restored = append(restored, mappingPath(node))
		}
	}
	_, err = c.listNodes(ctx, claim, nodes)
	return restored, err
}

// Evict removes the entry of a node whose pod is gone. Should the server still run somewhere, its agent
// learns from the mapping that this was no accident.
func (c Claim) Evict(ctx context.Context, node string, entry Entry, session int64) error {
	mapping, err := c.Session.Get(ctx, mappingPath(node))
	if m := parseMark(mapping.Data); err == nil && m.Owner == c.Owner {
		m.EvictedSession = session
		_, err = c.Session.Set(ctx, mappingPath(node), m.encode(), mapping.Version)
	}
	if err := ignoreMissing(err); err != nil {
		return err
	}
	return c.Remove(ctx, entry, session)
}

// SameAs reports whether two claims are one znode, reached through two addresses.
func (c Claim) SameAs(ctx context.Context, other Claim) (bool, error) {
	ours, err := c.Session.Get(ctx, c.claimPath())
	if err != nil {
		return false, err
	}
	if err := other.Session.Sync(ctx); err != nil {
		return false, err
	}
	theirs, err := other.Session.Get(ctx, other.claimPath())
	if err != nil {
		return false, ignoreMissing(err)
	}
	return ours.Czxid == theirs.Czxid && ours.Ctime == theirs.Ctime, nil
}

func (c Claim) listNodes(ctx context.Context, claim zookeeper.Znode, nodes []string) (zookeeper.Znode, error) {
	m := parseMark(claim.Data)
	if slices.Equal(m.Nodes, nodes) {
		return claim, nil
	}
	m.Nodes = nodes
	data := m.encode()
	stat, err := c.Session.Set(ctx, c.claimPath(), data, claim.Version)
	return zookeeper.Znode{Data: data, Stat: stat}, err
}

// ensureList leaves a list that somebody else made unmarked: nodes outside Kubernetes may share it.
func (c Claim) ensureList(ctx context.Context, path string) (created bool, err error) {
	list, created, err := c.ensure(ctx, path)
	if err != nil {
		return false, err
	}
	// Another owner's mark is a leftover, since we hold the claim.
	if owner := parseMark(list.Data).Owner; owner != c.Owner && (owner != "" || c.Adopt) {
		_, err = c.Session.Set(ctx, path, c.mark(), list.Version)
	}
	return created, err
}

func (c Claim) ensureMapping(ctx context.Context, node string) (created bool, err error) {
	path := mappingPath(node)
	mapping, _, err := c.ensure(ctx, path)
	if err != nil {
		return false, err
	}
	if owner := parseMark(mapping.Data).Owner; owner != c.Owner {
		if owner != "" || !c.Adopt {
			return false, &ConflictError{path, owner}
		}
		if _, err := c.Session.Set(ctx, path, c.mark(), mapping.Version); err != nil {
			return false, err
		}
	}
	// A server exits unless its mapping has exactly one child.
	found, err := c.removeCodes(ctx, path, c.Code)
	if err != nil || found {
		return false, err
	}
	return true, c.Session.Create(ctx, path+"/"+c.Code, c.mark())
}

// ensure reads a znode, which it first creates with our mark if it is missing.
func (c Claim) ensure(ctx context.Context, path string) (node zookeeper.Znode, created bool, err error) {
	if node, err = c.Session.Get(ctx, path); !errors.Is(err, zk.ErrNoNode) {
		return node, false, err
	}
	if err = c.Session.Create(ctx, path, c.mark()); err != nil && !errors.Is(err, zk.ErrNodeExists) {
		return node, false, err
	}
	created = err == nil
	node, err = c.Session.Get(ctx, path)
	return node, created, err
}

func (c Claim) mark() []byte {
	return mark{Owner: c.Owner}.encode()
}
