package registry

import (
	"cmp"
	"context"
	"net"
	"slices"

	"github.com/go-zookeeper/zk"
)

// Holder is whoever has claimed a service code.
type Holder struct {
	Owner string
	// Serving is true while a session keeps any of its nodes in the ring.
	Serving bool
	// Listed holds its persistent entries. They outlive their pods and come back with a backup, so they prove nothing.
	Listed []Entry

	nodes   []string
	version int32
}

// Holder reads the claim. The Owner is "" if there is none.
func (s Service) Holder(ctx context.Context) (Holder, error) {
	if err := s.Session.Sync(ctx); err != nil {
		return Holder{}, err
	}
	claim, err := s.Session.Get(ctx, s.claimPath())
	if err != nil {
		return Holder{}, ignoreMissing(err)
	}
	held := parseMark(claim.Data)
	holder := Holder{Owner: held.Owner, nodes: held.Nodes, version: claim.Version}
	for _, s.Replicated = range []bool{false, true} {
		ring, err := s.Ring(ctx)
		if err != nil {
			return Holder{}, err
		}
		for _, entry := range ring {
			if _, port, _ := net.SplitHostPort(entry.Address()); !slices.Contains(held.Nodes, net.JoinHostPort(entry.Host(), port)) {
				continue
			}
			switch session, err := s.SessionOf(ctx, entry); {
			case err != nil:
				return Holder{}, err
			case session == 0 && s.Replicated:
				holder.Listed = append(holder.Listed, entry)
			default:
				holder.Serving = true
			}
		}
	}
	return holder, nil
}

// TakeOver removes what a holder has left, and then moves its claim, unless that has changed since it was read. The lists
// stay, since clients may be watching them.
func (c Claim) TakeOver(ctx context.Context, from Holder) error {
	former := Claim{Service: c.Service, Owner: from.Owner}
	for _, former.Replicated = range []bool{false, true} {
		for _, node := range from.nodes {
			if err := former.removeMapping(ctx, node); err != nil {
				return err
			}
		}
		if err := former.removeGroups(ctx, nil); err != nil {
			return err
		}
	}
	if err := c.removeShadow(ctx, former); err != nil {
		return err
	}
	if now, err := c.Holder(ctx); err != nil || now.version != from.version {
		return cmp.Or(err, zk.ErrBadVersion)
	}
	if err := c.deleteChildren(ctx, c.claimPath()); err != nil {
		return err
	}
	_, err := c.Session.Set(ctx, c.claimPath(), c.mark(), from.version)
	return err
}

// removeShadow deletes the list of a replicated holder, which clients would prefer to that of a plain successor.
func (c Claim) removeShadow(ctx context.Context, former Claim) error {
	former.Replicated = true
	list, err := c.Session.Get(ctx, former.cacheList())
	if err != nil || c.Replicated || list.NumChildren > 0 || parseMark(list.Data).Owner != former.Owner {
		return ignoreMissing(err)
	}
	return c.Session.Delete(ctx, former.cacheList(), list.Version)
}
