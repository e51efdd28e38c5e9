package registry

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// A retiring group has a znode below the claim. The group's own znode is the Enterprise server's to read.
const retiringPrefix = "retiring-"

// IsRetiring reports whether the operator is removing a group for good, and not just restarting its pods.
func (s Service) IsRetiring(ctx context.Context, group string) (bool, error) {
	// The operator says so only a moment before it stops the pods, and perhaps through another ZooKeeper server.
	if err := s.Session.Sync(ctx); err != nil {
		return false, err
	}
	_, err := s.Session.Get(ctx, s.below(retiringPrefix+group))
	return err == nil, ignoreMissing(err)
}

// SetRetiring tells the agents which groups are being removed. It writes only a difference.
func (c Claim) SetRetiring(ctx context.Context, seen Handovers, groups []string) error {
	if slices.Equal(slices.Sorted(slices.Values(groups)), seen.Retiring) {
		return nil
	}
	claim, err := c.Session.Get(ctx, c.claimPath())
	if err != nil || parseMark(claim.Data).Owner != c.Owner {
		return ignoreMissing(err)
	}
	for _, group := range seen.Retiring {
		if !slices.Contains(groups, group) {
			if err := c.Session.Delete(ctx, c.below(retiringPrefix+group), zookeeper.AnyVersion); err != nil {
				return err
			}
		}
	}
	for _, group := range groups {
		if !slices.Contains(seen.Retiring, group) {
			if err := c.Session.CreateChild(ctx, c.below(retiringPrefix+group), nil); err != nil && !errors.Is(err, zk.ErrNodeExists) {
				return err
			}
		}
	}
	return nil
}

func retiringAmong(names []string) (groups []string) {
	for _, name := range names {
		if group, ok := strings.CutPrefix(name, retiringPrefix); ok {
			groups = append(groups, group)
		}
	}
	return groups
}
