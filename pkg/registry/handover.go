package registry

import (
	"bytes"
	"cmp"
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
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// The znodes below a claim. None of them makes the claim, which only its owner may.
const (
	migrationNode = "migration"
	graceNode     = "grace-periods"
	lockNode      = "lock"
	recordNode    = "handover"
	outcomePrefix = "outcome-"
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

	outcomes []string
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
		case name == lockNode:
			h.Locked = true
		case strings.HasPrefix(name, outcomePrefix):
			h.outcomes = append(h.outcomes, name)
		}
	}
	return h, ignoreMissing(err)
}

// SetMigration asks the agents to hand keys over, or with nil not to. It writes only a difference.
func (c Claim) SetMigration(ctx context.Context, seen Handovers, migration *agentapi.Migration) error {
	switch {
	case migration == nil && seen.Migration == nil, migration != nil && seen.Migration != nil && *migration == *seen.Migration:
		return nil
	case migration != nil:
		return c.writeJSON(ctx, migrationNode, migration)
	}
	claim, err := c.Session.Get(ctx, c.claimPath())
	if err != nil || parseMark(claim.Data).Owner != c.Owner {
		return ignoreMissing(err)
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

// Outcome is a hand-over that has ended.
type Outcome struct {
	agentapi.Handover
	// Taken is true once the operator has passed it on.
	Taken bool      `json:"taken,omitempty"`
	Ended time.Time `json:"-"`

	name string
	zxid int64
}

// TakeOutcomes passes on each outcome once, oldest first. It removes all but the last, which it returns.
func (c Claim) TakeOutcomes(ctx context.Context, seen Handovers, take func(*Outcome)) (last *Outcome, err error) {
	var outcomes []*Outcome
	for _, name := range seen.outcomes {
		outcome, stat, err := readJSON[Outcome](ctx, c.Service, name)
		if err != nil {
			return nil, err
		}
		if outcome != nil {
			outcome.name, outcome.zxid, outcome.Ended = name, stat.Czxid, time.UnixMilli(stat.Ctime)
			outcomes = append(outcomes, outcome)
		}
	}
	slices.SortFunc(outcomes, func(a, b *Outcome) int { return cmp.Compare(a.zxid, b.zxid) })
	for _, outcome := range outcomes {
		if !outcome.Taken {
			outcome.Taken = true
			if err := c.writeJSON(ctx, outcome.name, outcome); err != nil {
				return nil, err
			}
			take(outcome)
		}
		if last != nil {
			if err := c.Session.Delete(ctx, c.below(last.name), zookeeper.AnyVersion); err != nil {
				return nil, err
			}
		}
		last = outcome
	}
	return last, nil
}

// TryLock takes the hand-over lock for id, or moves it from id's last session to this one. While it holds, a write
// that succeeds on this session was made under it.
func (s Service) TryLock(ctx context.Context, id string) (held bool, err error) {
	lock, err := s.Session.Get(ctx, s.below(lockNode))
	switch missing := errors.Is(err, zk.ErrNoNode); {
	case missing || err == nil && string(lock.Data) == id && lock.EphemeralOwner != s.Session.ID():
		err = s.Session.CreateEphemeral(ctx, s.below(lockNode), []byte(id), !missing)
		if errors.Is(err, zk.ErrNodeExists) {
			return false, nil
		}
		return err == nil, err
	default:
		return err == nil && string(lock.Data) == id, err
	}
}

// Unlock releases the lock if id holds it.
func (s Service) Unlock(ctx context.Context, id string) error {
	lock, err := s.Session.Get(ctx, s.below(lockNode))
	if err != nil || !bytes.Equal(lock.Data, []byte(id)) {
		return ignoreMissing(err)
	}
	return s.Session.Delete(ctx, s.below(lockNode), lock.Version)
}

// WriteRecord needs the lock.
func (s Service) WriteRecord(ctx context.Context, record agentapi.Handover) error {
	return s.writeJSON(ctx, recordNode, record)
}

// RemoveRecord needs the lock.
func (s Service) RemoveRecord(ctx context.Context) error {
	return s.Session.Delete(ctx, s.below(recordNode), zookeeper.AnyVersion)
}

// ReportOutcome leaves word for the operator, which may be away.
func (s Service) ReportOutcome(ctx context.Context, outcome agentapi.Handover) error {
	outcome.Peers, outcome.Purged = nil, nil
	return s.writeJSON(ctx, outcomePrefix+outcome.ID, outcome)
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

// readJSON returns nil for a znode that has just gone.
func readJSON[T any](ctx context.Context, s Service, name string) (*T, *zk.Stat, error) {
	node, err := s.Session.Get(ctx, s.below(name))
	if err != nil {
		return nil, nil, ignoreMissing(err)
	}
	value := new(T)
	if err := json.Unmarshal(node.Data, value); err != nil {
		return nil, nil, fmt.Errorf("znode %s is damaged (%w): delete it", s.below(name), err)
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
