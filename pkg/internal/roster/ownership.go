package roster

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"
)

// The znodes below a cache's claim that hold an agentapi.Layout and an agentapi.Ownership.
const (
	LayoutNode    = "layout"
	OwnershipNode = "ownership"
)

// Shared is what ZooKeeper holds for all groups of a cache. Data is nil if its znode does not exist.
type Shared struct {
	Layout, Ownership []byte
	// Version is that of the ownership.
	Version int32
}

func (g Group) claimPath() string { return "/arcus_operator/" + g.Code }

// ReadShared leaves no watch for a znode that is missing.
func (g Group) ReadShared(ctx context.Context) (Shared, error) {
	shared := Shared{Version: Absent}
	layout, err := g.Session.Get(ctx, g.claimPath()+"/"+LayoutNode)
	if err != nil && !errors.Is(err, zk.ErrNoNode) {
		return shared, err
	}
	shared.Layout = layout.Data
	switch ownership, err := g.Session.Get(ctx, g.claimPath()+"/"+OwnershipNode); {
	case err == nil:
		shared.Ownership, shared.Version = ownership.Data, ownership.Version
	case !errors.Is(err, zk.ErrNoNode):
		return shared, err
	}
	return shared, nil
}

// WriteOwnership replaces the ownership, if it is still at a version.
func (g Group) WriteOwnership(ctx context.Context, ownership []byte, version int32) error {
	transaction := g.Session.Begin()
	if version == Absent {
		transaction.Create(g.claimPath()+"/"+OwnershipNode, ownership)
	} else {
		transaction.Set(g.claimPath()+"/"+OwnershipNode, ownership, version)
	}
	return transaction.Commit(ctx)
}

// WriteOff is WriteOwnership for one that goes on without this group. It deletes the record with it, so that a master that
// turns out to be alive gets no further lease. It fails with zk.ErrBadVersion if the group lists a member.
func (g Group) WriteOff(ctx context.Context, ownership []byte, version int32) error {
	stored, err := g.Read(ctx)
	if err != nil {
		return err
	}
	for _, entry := range stored.Entries {
		if !IsVacancy(entry) {
			return zk.ErrBadVersion
		}
	}
	transaction := g.Session.Begin()
	if stored.Version != Absent {
		transaction.Delete(g.recordPath(), stored.Version)
	}
	transaction.Set(g.claimPath()+"/"+OwnershipNode, ownership, version)
	return transaction.Commit(ctx)
}
