package registry

import (
	"context"
	"regexp"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Mappings of an operator's pods need no look: two resources never share a service code.
var podMapping = regexp.MustCompile(`-arcus-mc-(g[0-9]+-)?[0-9]+\.[^.]+-arcus-mc\.`)

// Withdraw is Release for an owner whose nodes have all stopped. One that was killed is still listed, and would pass for
// somebody else's.
func (c Claim) Withdraw(ctx context.Context, isOwn func(Entry) bool) (kept []string, err error) {
	ring, err := c.Ring(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range ring {
		if isOwn(entry) {
			session, err := c.SessionOf(ctx, entry)
			if err == nil {
				err = c.Remove(ctx, entry, session)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return c.Release(ctx)
}

// Release deletes all that the owner registered. It returns the lists that it kept because clients, or
// nodes that others run, still use them.
func (c Claim) Release(ctx context.Context) (kept []string, err error) {
	if err := c.Session.Sync(ctx); err != nil {
		return nil, err
	}
	claim, err := c.Session.Get(ctx, c.claimPath())
	held := parseMark(claim.Data)
	if err != nil || held.Owner != c.Owner {
		return nil, ignoreMissing(err)
	}
	for _, node := range held.Nodes {
		if err := c.removeMapping(ctx, node); err != nil {
			return nil, err
		}
	}
	if err := c.removeGroups(ctx, nil); err != nil {
		return nil, err
	}
	shared, err := c.sharedWithOtherNodes(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range c.lists() {
		list, err := c.Session.Get(ctx, path)
		switch {
		case err != nil || parseMark(list.Data).Owner != c.Owner:
		case shared || list.NumChildren > 0:
			kept, err = append(kept, path), c.reopen(ctx, path)
		default:
			err = c.Session.Delete(ctx, path, list.Version)
		}
		if err := ignoreMissing(err); err != nil {
			return nil, err
		}
	}
	if err := c.deleteChildren(ctx, c.claimPath()); err != nil {
		return nil, err
	}
	return kept, c.Session.Delete(ctx, c.claimPath(), claim.Version)
}

// sharedWithOtherNodes also counts nodes that are down, which could not start without the lists.
func (c Claim) sharedWithOtherNodes(ctx context.Context) (bool, error) {
	if ring, err := c.Ring(ctx); err != nil || len(ring) > 0 {
		return len(ring) > 0, err
	}
	nodes, err := c.Session.Children(ctx, c.root()+mappings)
	if err != nil {
		return false, ignoreMissing(err)
	}
	for _, node := range nodes {
		if podMapping.MatchString(node) {
			continue
		}
		children, err := c.Session.Children(ctx, c.mappingPath(node))
		if err = ignoreMissing(err); err != nil || slices.ContainsFunc(children, c.isMappedBy) {
			return err == nil, err
		}
	}
	return false, nil
}

func (c Claim) removeMapping(ctx context.Context, node string) error {
	if err := c.Unstage(ctx, node); err != nil {
		return err
	}
	path := c.mappingPath(node)
	mapping, err := c.Session.Get(ctx, path)
	if err != nil || parseMark(mapping.Data).Owner != c.Owner {
		return ignoreMissing(err)
	}
	if _, err := c.removeCodes(ctx, path, ""); err != nil {
		return ignoreMissing(err)
	}
	return c.Session.Delete(ctx, path, mapping.Version)
}

// removeCodes deletes every child of one of our mappings but keep, and reports whether keep is there.
func (c Claim) removeCodes(ctx context.Context, mapping, keep string) (found bool, err error) {
	codes, err := c.Session.Children(ctx, mapping)
	if err != nil {
		return false, err
	}
	for _, code := range codes {
		if code == keep {
			found = true
		} else if err := c.Session.Delete(ctx, mapping+"/"+code, zookeeper.AnyVersion); err != nil {
			return false, err
		}
	}
	return found, nil
}
