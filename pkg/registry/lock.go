package registry

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// TryLock takes the hand-over lock for id, or moves it from id's last session to this one. While it holds, a write
// that succeeds on this session was made under it.
func (s Service) TryLock(ctx context.Context, id string) (held bool, err error) {
	lock, err := s.Session.Get(ctx, s.below(lockNode))
	missing := errors.Is(err, zk.ErrNoNode)
	if !missing && (err != nil || string(lock.Data) != id || lock.EphemeralOwner == s.Session.ID()) {
		return err == nil && string(lock.Data) == id, err
	}
	var former []string
	if !missing {
		former = s.lockPaths(id)
	}
	err = s.Session.ReplaceEphemerals(ctx, former, s.lockPaths(id), []byte(id))
	switch {
	case missing && errors.Is(err, zk.ErrNodeExists):
		// Somebody was faster, or removed the lock by hand and left its tag.
		return false, s.dropLoneTag(ctx, id)
	case !missing && errors.Is(err, zk.ErrNoNode):
		return false, nil
	}
	return err == nil, err
}

// Unlock releases the lock if id holds it.
func (s Service) Unlock(ctx context.Context, id string) error {
	lock, err := s.Session.Get(ctx, s.below(lockNode))
	if err = ignoreMissing(err); err != nil {
		return err
	}
	if string(lock.Data) != id {
		return s.dropLoneTag(ctx, id)
	}
	return ignoreMissing(s.Session.ReplaceEphemerals(ctx, s.lockPaths(id), nil, nil))
}

// lockPaths returns the lock and a tag that is named after its holder. Every new lock has version 0, so only a transaction
// that deletes the tag as well cannot hit the lock of a successor.
func (s Service) lockPaths(id string) []string { return []string{s.below(lockNode), s.tagPath(id)} }

func (s Service) tagPath(id string) string { return s.below(lockNode + "-" + id) }

func (s Service) dropLoneTag(ctx context.Context, id string) error {
	if lock, err := s.Session.Get(ctx, s.below(lockNode)); ignoreMissing(err) != nil || string(lock.Data) == id {
		return err
	}
	return s.Session.Delete(ctx, s.tagPath(id), zookeeper.AnyVersion)
}
