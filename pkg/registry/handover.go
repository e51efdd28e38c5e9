package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// The znodes below a claim. None of them makes the claim, which only its owner may.
const (
	migrationNode = "migration"
	graceNode     = "grace-periods"
	lockNode      = "lock"
	recordNode    = "handover"
	purgesNode    = "purges"
	outcomePrefix = "outcome-"
	noticePrefix  = "notice-"
)

// Handovers is what ZooKeeper holds about the hand-overs of a service.
type Handovers struct {
	// Migration is nil unless keys are to be handed over.
	Migration *agentapi.Migration
	// GracePeriods holds, by ip:port, the seconds of each node that has too few for a whole hand-over.
	GracePeriods map[string]int64
	Locked       bool
	// Record is that of the hand-over under way. Without the lock, it has been abandoned.
	Record *agentapi.Handover
	// Layout and Ownership are nil unless agents replicate the service.
	Layout    *agentapi.Layout
	Ownership *agentapi.Ownership
	// OwnershipDamage says why an ownership that exists cannot be read, and what to do. Only moves depend on it.
	OwnershipDamage error

	hasPurgeLog       bool
	outcomes, notices []string
}

// Handovers reads the state. Watches tell when a part of it comes or goes.
func (s Service) Handovers(ctx context.Context) (h Handovers, err error) {
	names, err := s.Session.Children(ctx, s.claimPath())
	for _, name := range names {
		switch {
		case err != nil:
		case name == migrationNode:
			h.Migration, _, err = readJSON[agentapi.Migration](ctx, s, name)
		case name == graceNode:
			var periods *map[string]int64
			if periods, _, err = readJSON[map[string]int64](ctx, s, name); periods != nil {
				h.GracePeriods = *periods
			}
		case name == recordNode:
			h.Record, _, err = readJSON[agentapi.Handover](ctx, s, name)
		case name == roster.LayoutNode:
			h.Layout, err = s.readLayout(ctx)
		case name == roster.OwnershipNode:
			if h.Ownership, _, err = readJSON[agentapi.Ownership](ctx, s, name); errors.Is(err, errDamaged) {
				h.OwnershipDamage, err = err, nil
			}
		case name == lockNode:
			h.Locked = true
		case name == purgesNode:
			h.hasPurgeLog = true
		}
	}
	h.outcomes, h.notices = withPrefix(names, outcomePrefix), withPrefix(names, noticePrefix)
	return h, ignoreMissing(err)
}

func withPrefix(names []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// SetMigration asks the agents to hand keys over, or with nil not to. It writes only a difference.
func (c Claim) SetMigration(ctx context.Context, seen Handovers, migration *agentapi.Migration) error {
	switch {
	case migration == nil && seen.Migration == nil, migration != nil && seen.Migration != nil && *migration == *seen.Migration:
		return nil
	case migration != nil:
		return c.writeJSON(ctx, migrationNode, migration)
	}
	if owned, err := c.isOwned(ctx); !owned {
		return err
	}
	return c.Session.Delete(ctx, c.below(migrationNode), zookeeper.AnyVersion)
}

// SetGracePeriods writes only a difference.
func (c Claim) SetGracePeriods(ctx context.Context, seen Handovers, periods map[string]int64) error {
	switch {
	case maps.Equal(periods, seen.GracePeriods):
		return nil
	case len(periods) == 0:
		return c.Session.Delete(ctx, c.below(graceNode), zookeeper.AnyVersion)
	}
	return c.writeJSON(ctx, graceNode, periods)
}

// WriteRecord needs the lock.
func (s Service) WriteRecord(ctx context.Context, record agentapi.Handover) error {
	return s.writeJSON(ctx, recordNode, record)
}

// RemoveRecord needs the lock.
func (s Service) RemoveRecord(ctx context.Context) error {
	return s.Session.Delete(ctx, s.below(recordNode), zookeeper.AnyVersion)
}

// RingVersion returns a number that rises by one whenever a node joins or leaves.
func (s Service) RingVersion(ctx context.Context) (int32, error) {
	list, err := s.Session.Get(ctx, s.cacheList())
	if err != nil {
		return 0, err
	}
	return list.Cversion, nil
}

// SinceLastJoin returns how long before the record's last write the youngest of the entries was made. Both times are
// ZooKeeper's, so this machine's clock does not matter.
func (s Service) SinceLastJoin(ctx context.Context, ring []Entry) (time.Duration, error) {
	var youngest int64
	for _, entry := range ring {
		node, err := s.Session.Get(ctx, s.entryPath(entry))
		if err != nil {
			return 0, err
		}
		youngest = max(youngest, node.Ctime)
	}
	record, err := s.Session.Get(ctx, s.below(recordNode))
	if err != nil {
		return 0, err
	}
	return time.Duration(record.Mtime-youngest) * time.Millisecond, nil
}

func (s Service) below(name string) string { return s.claimPath() + "/" + name }

var errDamaged = errors.New("damaged")

// readJSON returns nil for a znode that has just gone.
func readJSON[T any](ctx context.Context, s Service, name string) (*T, *zk.Stat, error) {
	node, err := s.Session.Get(ctx, s.below(name))
	if err != nil {
		return nil, nil, ignoreMissing(err)
	}
	value := new(T)
	if err := json.Unmarshal(node.Data, value); err != nil {
		cure := "delete it, which costs no data"
		if name == recordNode || name == purgesNode {
			cure = "delete it only if you then flush every node, since it may have recorded old copies of keys"
		}
		return nil, nil, fmt.Errorf("znode %s is %w (%w): %s", s.below(name), errDamaged, err, cure)
	}
	return value, node.Stat, nil
}

func (s Service) writeJSON(ctx context.Context, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if _, err = s.Session.Set(ctx, s.below(name), data, zookeeper.AnyVersion); errors.Is(err, zk.ErrNoNode) {
		err = s.Session.CreateChild(ctx, s.below(name), data)
	}
	return err
}
