package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	// A server drops a connection over a larger request, unless jute.maxbuffer is raised.
	usualRequestLimit = 1<<20 - 1
	// Each request waits for the disks of a quorum, so small znodes go together.
	batchBytes = 64 << 10
)

// loader writes znodes in their order. It overwrites, so that a restore that was cut off can simply run again.
type loader struct {
	session *zookeeper.Session
	batch   []zk.CreateRequest
	bytes   int
}

func (l *loader) add(ctx context.Context, node znode) error {
	request := zk.CreateRequest{Path: node.Path, Data: node.Data, Acl: node.acl()}
	if l.bytes+sizeOf(request) > batchBytes {
		if err := l.flush(ctx); err != nil {
			return err
		}
	}
	if sizeOf(request) > batchBytes || node.Path == "/" {
		return errors.Join(l.flush(ctx), l.put(ctx, request))
	}
	l.batch, l.bytes = append(l.batch, request), l.bytes+sizeOf(request)
	return nil
}

func (l *loader) flush(ctx context.Context) error {
	batch := l.batch
	if l.batch, l.bytes = nil, 0; len(batch) == 0 {
		return nil
	}
	if err := l.session.CreateTogether(ctx, batch); err == nil || errors.Is(err, zookeeper.ErrDisconnected) {
		return err
	}
	// One by one, those that exist are overwritten, and any other error names its znode.
	for _, request := range batch {
		if err := l.put(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) put(ctx context.Context, node zk.CreateRequest) error {
	err := l.session.CreateWithACL(ctx, node.Path, node.Data, node.Acl)
	if errors.Is(err, zk.ErrNodeExists) {
		if _, err = l.session.Set(ctx, node.Path, node.Data, zookeeper.AnyVersion); err == nil {
			err = l.session.SetACL(ctx, node.Path, node.Acl)
		}
	}
	if size := sizeOf(node); errors.Is(err, zookeeper.ErrDisconnected) && size > usualRequestLimit {
		return fmt.Errorf("znode %s has %d bytes, and ZooKeeper did not take it: set jute.maxbuffer to %d or more in spec.configuration.properties",
			node.Path, len(node.Data), (size>>20+1)<<20)
	}
	return err
}

// sizeOf is no less than what a request takes on the wire.
func sizeOf(request zk.CreateRequest) int {
	const framing = 32
	size := framing + len(request.Path) + len(request.Data)
	for _, entry := range request.Acl {
		size += framing + len(entry.Scheme) + len(entry.ID)
	}
	return size
}
