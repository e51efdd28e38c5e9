package cachenode

import (
	"context"
	"errors"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// So many notices wait for ZooKeeper. Further ones are only logged.
const maxNotices = 10

type notices chan agentapi.Notice

// reportLoss tells the operator why the node's keys are gone, if it has served since it last did so.
func (n *node) reportLoss(cause string) {
	if n.hasKeys {
		n.hasKeys = false
		n.notify(n.Host, cause)
	}
}

func (n *node) notify(host, cause string) {
	n.log.Warn("A node has lost its keys", "host", host, "cause", cause)
	n.notices.add(agentapi.Notice{Host: host, Cause: cause})
	signal(n.purgesChanged)
}

func (waiting notices) add(notice agentapi.Notice) {
	select {
	case waiting <- notice:
	default:
	}
}

// deliver has only one caller at a time.
func (waiting notices) deliver(ctx context.Context, service registry.Service) error {
	for len(waiting) > 0 {
		notice := <-waiting
		// Without a claim there is no operator to tell.
		if err := service.ReportNotice(ctx, notice); err != nil && !errors.Is(err, zk.ErrNoNode) {
			waiting.add(notice)
			return err
		}
	}
	return nil
}
