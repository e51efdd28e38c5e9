// Package gateway stands between an ARCUS server and ZooKeeper, to which the server itself presents no credentials.
//
// It logs the server's sessions in, so that the ring can be closed to everybody else. It also answers the server's reads of its users,
// so that those are in no znode, and are found from whichever chroot the server was started in.
package gateway

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	handshakeTimeout = 2 * time.Second
	acceptRetryDelay = 50 * time.Millisecond
)

// Config describes a gateway.
type Config struct {
	Ensemble zookeeper.Address
	// Node is the ip:port of the server.
	Node string
	// Auth returns the newest settings.
	Auth func() *agentapi.Auth
	// Users does the same when the server is about to read its users.
	Users func() *agentapi.Auth
}

// Gateway listens on loopback.
type Gateway struct {
	config   Config
	listener net.Listener
	// startChroot is where the running server looks for its users.
	startChroot atomic.Pointer[string]
	// next is the member to try first, so that one that has hung is not tried again at once.
	next atomic.Int64
}

// Open returns a gateway that lasts until ctx ends.
func Open(ctx context.Context, config Config) (*Gateway, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	g := &Gateway{config: config, listener: listener}
	g.startChroot.Store(&config.Ensemble.Chroot)
	g.next.Store(rand.Int64N(int64(len(config.Ensemble.Servers))))
	go g.accept(ctx)
	return g, nil
}

// Address returns what a server is told in place of the ensemble's address.
func (g *Gateway) Address() zookeeper.Address {
	return zookeeper.Address{Servers: []string{g.listener.Addr().String()}, Chroot: g.config.Ensemble.Chroot}
}

// StartIn returns the address for a server that is to start in a chroot.
func (g *Gateway) StartIn(chroot string) zookeeper.Address {
	g.startChroot.Store(&chroot)
	return zookeeper.Address{Servers: g.Address().Servers, Chroot: chroot}
}

func (g *Gateway) accept(ctx context.Context) {
	for {
		switch server, err := g.listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptRetryDelay)
		default:
			go g.serve(ctx, server)
		}
	}
}

// serve hangs up whenever anything fails. The server takes that as it would from ZooKeeper, and the agent's own session shows the cause.
func (g *Gateway) serve(ctx context.Context, server net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = server.Close() })
	request, err := readFrame(server)
	if err != nil {
		return
	}
	member, response := g.connect(ctx, request)
	if member == nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = member.Close() })
	if writeFrame(server, response) != nil {
		return
	}
	r := &relay{config: g.config, server: server, member: member, startChroot: *g.startChroot.Load()}
	go func() {
		defer hangUp()
		r.passRequests()
	}()
	r.passReplies()
}

// connect returns the first member that answers a request for a session, or nil.
func (g *Gateway) connect(ctx context.Context, request []byte) (member net.Conn, response []byte) {
	members, first := g.config.Ensemble.Servers, int(g.next.Load())
	for i := first; i < first+len(members); i++ {
		g.next.Store(int64((i + 1) % len(members)))
		member, err := (&net.Dialer{Timeout: handshakeTimeout}).DialContext(ctx, "tcp", members[i%len(members)])
		if err != nil {
			continue
		}
		if response, err = shakeHands(member, request); err == nil {
			return member, response
		}
		_ = member.Close()
	}
	return nil, nil
}

func shakeHands(member net.Conn, request []byte) (response []byte, err error) {
	if err := errors.Join(member.SetDeadline(time.Now().Add(handshakeTimeout)), writeFrame(member, request)); err != nil {
		return nil, err
	}
	if response, err = readFrame(member); err != nil {
		return nil, err
	}
	return response, member.SetDeadline(time.Time{})
}
