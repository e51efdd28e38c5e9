package registry

import (
	"context"
	"errors"
	"reflect"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// readLayout takes a damaged layout for a missing one, so that SetLayout replaces it.
func (s Service) readLayout(ctx context.Context) (*agentapi.Layout, error) {
	layout, _, err := readJSON[agentapi.Layout](ctx, s, roster.LayoutNode)
	if errors.Is(err, errDamaged) {
		return nil, nil
	}
	return layout, err
}

// MayOwnNoKeys reports whether a group may be missing from the ring because it is yet to get keys, or has given them away.
func (h Handovers) MayOwnNoKeys(group int32) bool {
	return h.OwnershipDamage != nil || h.Ownership != nil && group >= min(h.Ownership.From, h.Ownership.To)
}

// SetLayout tells the agents how many groups are to own keys. It writes only a difference, and nothing for nil.
func (c Claim) SetLayout(ctx context.Context, seen Handovers, layout *agentapi.Layout) error {
	if layout == nil || reflect.DeepEqual(layout, seen.Layout) {
		return nil
	}
	if owned, err := c.isOwned(ctx); !owned {
		return err
	}
	return c.writeJSON(ctx, roster.LayoutNode, layout)
}

// RemoveOwnership lets the next start begin without a move. No member may be running.
func (c Claim) RemoveOwnership(ctx context.Context) error {
	if owned, err := c.isOwned(ctx); !owned {
		return err
	}
	return c.Session.Delete(ctx, c.below(roster.OwnershipNode), zookeeper.AnyVersion)
}

func (c Claim) isOwned(ctx context.Context) (bool, error) {
	claim, err := c.Session.Get(ctx, c.claimPath())
	return err == nil && parseMark(claim.Data).Owner == c.Owner, ignoreMissing(err)
}
