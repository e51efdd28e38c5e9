package registry

import (
	"context"
	"errors"
	"maps"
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
	// BeforeUnmapping, unless it is nil, can stop Register from removing the znodes of a node or a group.
	BeforeUnmapping func(context.Context) error
}

// Register claims the service code and maps exactly the given nodes to it. It returns the
// znodes that it had registered before and found missing, and writes nothing if all is in place.
func (c Claim) Register(ctx context.Context, nodes []Node) (restored []string, err error) {
	claim, isNew, err := c.ensure(ctx, c.claimPath())
	if err != nil {
		return nil, err
	}
	if held := parseMark(claim.Data); held.Owner != c.Owner {
		return nil, &ConflictError{c.claimPath(), held.Owner}
	}

	for _, list := range c.lists() {
		created, err := c.ensureList(ctx, list)
		if err != nil {
			return nil, err
		}
		if created && !isNew {
			restored = append(restored, list)
		}
	}

	if err := c.ensureGroups(ctx, nodes); err != nil {
		return nil, err
	}
	remapped, err := c.mapNodes(ctx, claim, nodes)
	if err != nil {
		return nil, err
	}
	return append(restored, remapped...), c.removeGroups(ctx, nodes)
}

// mapNodes keeps a node on the claim's list for as long as its mapping may exist.
func (c Claim) mapNodes(ctx context.Context, claim zookeeper.Znode, nodes []Node) (restored []string, err error) {
	held, wanted := parseMark(claim.Data).Nodes, map[string]Node{}
	for _, node := range nodes {
		wanted[node.Name] = node
	}
	names := slices.Sorted(maps.Keys(wanted))
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(held, names))))
	if claim, err = c.listNodes(ctx, claim, all); err != nil {
		return nil, err
	}
	for _, name := range all {
		created := false
		if node, ok := wanted[name]; ok {
			created, err = c.ensureMapping(ctx, node)
		} else if err = c.mayUnmap(ctx); err == nil {
			err = c.removeMapping(ctx, name)
		}
		if err != nil {
			return nil, err
		}
		if created && slices.Contains(held, name) {
			restored = append(restored, c.mappingPath(name))
		}
	}
	_, err = c.listNodes(ctx, claim, names)
	return restored, err
}

func (c Claim) mayUnmap(ctx context.Context) error {
	if c.BeforeUnmapping == nil {
		return nil
	}
	return c.BeforeUnmapping(ctx)
}

// Evict removes the entry of a node whose pod is gone. Should the server still run somewhere, its agent
// learns from the mapping that this was no accident.
func (c Claim) Evict(ctx context.Context, node string, entry Entry, session int64) error {
	mapping, err := c.Session.Get(ctx, c.mappingPath(node))
	if m := parseMark(mapping.Data); err == nil && m.Owner == c.Owner {
		m.EvictedSession = session
		_, err = c.Session.Set(ctx, c.mappingPath(node), m.encode(), mapping.Version)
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

func (c Claim) ensureMapping(ctx context.Context, node Node) (created bool, err error) {
	path, child := c.mappingPath(node.Name), c.mappingChild(node)
	if err := c.own(ctx, path); err != nil {
		return false, err
	}
	// A server exits unless its mapping has exactly one child.
	found, err := c.removeCodes(ctx, path, child)
	if err != nil || found {
		return false, err
	}
	return true, c.Session.Create(ctx, path+"/"+child, c.mark())
}

// own makes or adopts a znode that cannot be shared.
func (c Claim) own(ctx context.Context, path string) error {
	node, _, err := c.ensure(ctx, path)
	switch owner := parseMark(node.Data).Owner; {
	case err != nil || owner == c.Owner:
		return err
	case owner != "" || !c.Adopt:
		return &ConflictError{path, owner}
	}
	_, err = c.Session.Set(ctx, path, c.mark(), node.Version)
	return err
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
