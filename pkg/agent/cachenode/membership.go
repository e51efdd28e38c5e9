package cachenode

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

var errEvicted = errors.New("the operator took this node out of the ring because its pod no longer exists")

func (n *node) unwatched() (registry.Service, error) {
	session, err := n.keeper.Session()
	if err != nil {
		return registry.Service{}, fmt.Errorf("ZooKeeper is unreachable: %w", err)
	}
	return registry.Service{Session: session, Code: n.ServiceCode, Replicated: n.replicated()}, nil
}

// service returns one whose reads make ringChanged fire.
func (n *node) service() (registry.Service, error) {
	service, err := n.unwatched()
	if err == nil {
		service.Session = service.Session.Watching("agent", func() { signal(n.ringChanged) })
	}
	return service, err
}

// members returns the ip:port of each node in the ring but the slaves.
func (n *node) members(ctx context.Context) ([]string, error) {
	service, err := n.unwatched()
	if err != nil {
		return nil, err
	}
	ring, err := service.Ring(ctx)
	return addressesOf(slices.DeleteFunc(ring, func(entry registry.Entry) bool { return entry.Role() == agentapi.Slave })), err
}

func addressesOf(ring []registry.Entry) []string {
	addresses := make([]string, len(ring))
	for i, entry := range ring {
		addresses[i] = entry.Address()
	}
	return addresses
}

// hostOf returns the host name of a member, or its address if that cannot be read.
func (n *node) hostOf(ctx context.Context, address string) string {
	if address == n.address() {
		return n.Host
	}
	if service, err := n.unwatched(); err == nil {
		ring, _ := service.Ring(ctx)
		if i := slices.IndexFunc(ring, func(entry registry.Entry) bool { return entry.Address() == address }); i >= 0 {
			return ring[i].Host()
		}
	}
	return address
}

// ownEntry finds the node in the ring, and returns session 0 if it is not there. The address alone
// identifies it: nobody else can hold this pod's IP.
func (n *node) ownEntry(ctx context.Context, service registry.Service) (entry registry.Entry, session int64, err error) {
	if err := service.Session.Sync(ctx); err != nil {
		return "", 0, err
	}
	ring, err := service.Ring(ctx)
	for _, entry := range ring {
		if entry.Address() == n.address() {
			session, err := service.SessionOf(ctx, entry)
			return entry, session, err
		}
	}
	return "", 0, err
}

// listed reports whether ZooKeeper has the node in the ring, and in which role.
func (n *node) listed(ctx context.Context) (role agentapi.Role, listed bool, err error) {
	service, err := n.service()
	if err != nil {
		return "", false, err
	}
	entry, session, err := n.ownEntry(ctx, service)
	if session == 0 {
		return "", false, err
	}
	n.session = session
	return entry.Role(), true, err
}

// delist takes the node out of the ring without waiting for the server's session to expire.
func (n *node) delist(ctx context.Context) error {
	service, err := n.service()
	if err != nil {
		return err
	}
	entry, session, err := n.ownEntry(ctx, service)
	if err != nil || session == 0 {
		return err
	}
	return service.Remove(ctx, entry, session)
}

// prepareToJoin clears the way for a server that is dead or paused, or says what is in it.
func (n *node) prepareToJoin(ctx context.Context) error {
	service, err := n.service()
	if err != nil {
		return err
	}
	if err := n.delist(ctx); err != nil {
		return err
	}
	evicted, err := service.Evicted(ctx, n.addressOf(n.Host), n.session)
	if err != nil {
		return err
	}
	if evicted {
		return errEvicted
	}
	if err := n.checkNotReplaced(ctx, service); err != nil {
		return err
	}
	first := n.address()
	if n.gateway != nil {
		first = n.addressOf(n.Host) // The server sees no other mapping.
	}
	return service.CheckJoin(ctx, first, n.addressOf(n.Host))
}

// checkNotReplaced keeps out a node that was cut off for so long that its pod was made again elsewhere. Its session
// expired before that, so the operator had no entry to evict. A node that has yet to join is the newer of the two.
func (n *node) checkNotReplaced(ctx context.Context, service registry.Service) error {
	if n.session == 0 {
		return nil
	}
	ring, err := service.Ring(ctx)
	for _, entry := range ring {
		if ip, _, _ := net.SplitHostPort(entry.Address()); entry.Host() == n.Host && ip != n.ip && entry.Address() == n.addressOf(ip) {
			return fmt.Errorf("a pod at %s has taken its place in the ring", ip)
		}
	}
	return err
}
