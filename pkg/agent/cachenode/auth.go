package cachenode

import (
	"context"
	"errors"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// keepSession keeps a ZooKeeper session under the cache's credentials, if it has any.
func (n *node) keepSession(ctx context.Context, changed func()) {
	target := zookeeper.Target{Address: n.Ensemble, Dial: zookeeper.DialDirect}
	if n.Auth != nil {
		target.Access = func() zookeeper.Access { return registry.AccessFor(n.Auth.Current(), false) }
	}
	n.keeper = target.Keep(ctx, changed)
}

// followAuth calls apply with the content of the file, and again whenever that has changed, until ctx ends. It returns after the first call.
func (n *node) followAuth(ctx context.Context, apply func(*agentapi.Auth)) {
	var applied *agentapi.Auth
	look := func() {
		if current := n.Auth.Current(); current != applied {
			applied = current
			apply(current)
			n.report.Update(func(s *agentapi.Status) { s.Auth.Seen = current.Revision })
		}
	}
	look()
	go func() {
		for unreadable := false; agent.Pause(ctx, steadyInterval) == nil; look() {
			if err := n.Auth.Reread(); err != nil || unreadable {
				unreadable = err != nil
				n.showUnreadable(err)
			}
		}
	}()
}

func (n *node) showUnreadable(err error) {
	n.report.Update(func(s *agentapi.Status) {
		if s.Auth.Failure = ""; err != nil {
			s.Auth.Failure = err.Error()
		}
	})
}

var errNoSASL = errors.New("the server cannot check logins")

// refuseToStart keeps a server that would admit everybody from ever running.
func (n *node) refuseToStart(ctx context.Context) {
	n.followAuth(ctx, func(*agentapi.Auth) {})
	n.report.Update(func(s *agentapi.Status) { s.Auth.NoSASL = true })
	n.report.Obstruct(errNoSASL)
	<-ctx.Done()
}
