package backup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	// This subtree is ZooKeeper's own, and describes the ensemble rather than its content.
	systemTree = "/zookeeper"
	// So many siblings are read at once, to share their round trips. The data of large ones waits for its turn, to spare memory.
	readAhead, readAheadBytes = 64, 16 << 10
)

// reading is a znode on its way into a backup.
type reading struct {
	znode
	stat    *zk.Stat
	hasData bool
	err     error
}

// walk yields the persistent znodes with some names below parent, each before its own children. One that is deleted meanwhile is passed over.
func walk(ctx context.Context, session *zookeeper.Session, parent string, names []string, yield func(znode) error) error {
	for siblings := range slices.Chunk(names, readAhead) {
		readings := make([]reading, len(siblings))
		var requests sync.WaitGroup
		for i, name := range siblings {
			requests.Go(func() { readings[i] = begin(ctx, session, path.Join(parent, name)) })
		}
		requests.Wait()
		for _, next := range readings {
			if err := next.finish(ctx, session, yield); err != nil && !errors.Is(err, zk.ErrNoNode) {
				return err
			}
		}
	}
	return nil
}

func begin(ctx context.Context, session *zookeeper.Session, name string) reading {
	acl, stat, err := session.Inspect(ctx, name)
	r := reading{znode: znode{Path: name}, stat: stat, err: err}
	for _, entry := range acl {
		r.ACL = append(r.ACL, permission(entry))
	}
	if err == nil && stat.EphemeralOwner == 0 && stat.DataLength <= readAheadBytes {
		r.err = r.readData(ctx, session)
	}
	return r
}

func (r *reading) readData(ctx context.Context, session *zookeeper.Session) error {
	content, err := session.Get(ctx, r.Path)
	r.Data, r.hasData = content.Data, true
	return err
}

func (r reading) finish(ctx context.Context, session *zookeeper.Session, yield func(znode) error) error {
	if r.err != nil || r.Path == systemTree || r.stat.EphemeralOwner != 0 {
		return r.err
	}
	if !r.hasData && r.stat.DataLength <= LargestZnode {
		if err := r.readData(ctx, session); err != nil {
			return err
		}
	}
	if size := max(len(r.Data), int(r.stat.DataLength)); size > LargestZnode {
		return fmt.Errorf("znode %s has %d bytes, and a backup holds at most %d MiB in one: make it smaller", r.Path, size, LargestZnode>>20)
	}
	if err := yield(r.znode); err != nil || r.stat.NumChildren == 0 {
		return err
	}
	children, err := session.Children(ctx, r.Path)
	if err != nil {
		return err
	}
	return walk(ctx, session, r.Path, children, yield)
}
