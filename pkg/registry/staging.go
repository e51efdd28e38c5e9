package registry

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Stage makes a ring that only the node (hostname:port) is mapped to and that no client reads, and returns its chroot.
// A server cannot start without joining one.
func (s Service) Stage(ctx context.Context, node string) (chroot string, err error) {
	chroot = s.stagingPath(node)
	if err := s.Unstage(ctx, node); err != nil {
		return "", err
	}
	if err := s.Session.CreateChild(ctx, chroot, nil); err != nil {
		return "", err
	}
	return chroot, errors.Join(s.Session.Create(ctx, chroot+s.cacheList(), nil), s.Session.Create(ctx, chroot+s.mappingPath(node)+"/"+s.Code, nil))
}

// Unstage removes that ring, on which a server in it pauses.
func (s Service) Unstage(ctx context.Context, node string) error {
	return s.deleteTree(ctx, s.stagingPath(node))
}

func (s Service) stagingPath(node string) string { return s.below("staging-" + node) }

func (s Service) deleteTree(ctx context.Context, path string) error {
	if err := s.deleteChildren(ctx, path); errors.Is(err, zk.ErrNoNode) {
		return nil
	} else if err != nil {
		return err
	}
	return s.Session.Delete(ctx, path, zookeeper.AnyVersion)
}

func (s Service) deleteChildren(ctx context.Context, path string) error {
	children, err := s.Session.Children(ctx, path)
	for _, child := range children {
		if err == nil {
			err = s.deleteTree(ctx, path+"/"+child)
		}
	}
	return err
}
