package registry

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
)

// IsVacancy reports whether the entry only keeps the place of a group whose members are all gone. No server is behind it.
func (e Entry) IsVacancy() bool { return roster.IsVacancy(string(e)) }

// VacateIfDeserted replaces the entries that agents have left of a group with a vacancy, if isGone holds for each of them.
// The entries are read first, so the proof is about those very members, and nothing is written if the group has changed since.
func (s Service) VacateIfDeserted(ctx context.Context, group string, isGone func(Entry) (bool, error)) (vacated bool, err error) {
	stored, err := s.readRoster(ctx, group)
	if err != nil || len(stored.Entries) == 0 {
		return false, err
	}
	for _, name := range stored.Entries {
		if Entry(name).IsVacancy() {
			return false, nil
		}
		if gone, err := isGone(Entry(name)); err != nil || !gone {
			return false, err
		}
	}
	err = s.roster(group).Vacate(ctx, stored)
	if errors.Is(err, zk.ErrBadVersion) || errors.Is(err, zk.ErrNoNode) || errors.Is(err, zk.ErrNodeExists) {
		return false, nil // An agent was faster.
	}
	return err == nil, err
}

// dissolve removes what agents have left of a group.
func (s Service) dissolve(ctx context.Context, group string) error {
	stored, err := s.readRoster(ctx, group)
	if err != nil {
		return err
	}
	return s.roster(group).Dissolve(ctx, stored)
}

// readRoster leaves out the entries of Enterprise servers, which end with their sessions.
func (s Service) readRoster(ctx context.Context, group string) (roster.Stored, error) {
	if err := s.Session.Sync(ctx); err != nil {
		return roster.Stored{}, err
	}
	stored, err := s.roster(group).Read(ctx)
	if err != nil {
		return stored, ignoreMissing(err)
	}
	var persistent []string
	for _, name := range stored.Entries {
		session, err := s.SessionOf(ctx, Entry(name))
		if err != nil {
			return stored, err
		}
		if session == 0 {
			persistent = append(persistent, name)
		}
	}
	stored.Entries = persistent
	return stored, nil
}

func (s Service) roster(group string) roster.Group {
	return roster.Group{Session: s.Session, Code: s.Code, Name: group}
}
