package backup

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// This subtree is ZooKeeper's own, and describes the ensemble rather than its content.
const systemTree = "/zookeeper"

// walk yields the persistent znodes from name down. One that is deleted meanwhile is passed over.
func walk(ctx context.Context, session *zookeeper.Session, name string, yield func(znode) error) error {
	content, err := session.Get(ctx, name)
	if err == nil && (name == systemTree || content.EphemeralOwner != 0) {
		return nil
	}
	var acl []zk.ACL
	if err == nil {
		acl, err = session.ACL(ctx, name)
	}
	var children []string
	if err == nil && content.NumChildren > 0 {
		children, err = session.Children(ctx, name)
	}
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	if err != nil {
		return err
	}

	node := znode{Path: name, Data: content.Data}
	for _, entry := range acl {
		node.ACL = append(node.ACL, permission(entry))
	}
	if len(node.Data) > LargestZnode {
		return fmt.Errorf("znode %s has %d bytes, and a backup holds at most %d MiB in one: make it smaller", name, len(node.Data), LargestZnode>>20)
	}
	if err := yield(node); err != nil {
		return err
	}
	for _, child := range children {
		if err := walk(ctx, session, path.Join(name, child), yield); err != nil {
			return err
		}
	}
	return nil
}
