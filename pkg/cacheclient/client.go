// Package cacheclient is a small ARCUS client for the sample application and the tests: it follows the ring
// in ZooKeeper and sends each key to its owner, over a new connection. In a replicated cache it waits out
// failovers and switchovers.
package cacheclient

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Client is safe for concurrent use.
type Client struct {
	keeper      *zookeeper.Keeper
	serviceCode string
	dialer      arcus.Dialer
	ringIsFresh atomic.Bool
	replicated  atomic.Bool

	mu   sync.Mutex
	ring registry.Locator
}

// New returns a client that lasts until ctx ends. It reaches ZooKeeper and the cache nodes through dial.
func New(ctx context.Context, ensemble zookeeper.Address, serviceCode string, dial zookeeper.Dialer) *Client {
	return NewWithLogin(ctx, ensemble, serviceCode, dial, nil)
}

// NewWithLogin is New for a cache with users. Each connection to a node begins with login, such as arcus.LoginAs returns, unless it is nil.
func NewWithLogin(
	ctx context.Context, ensemble zookeeper.Address, serviceCode string, dial zookeeper.Dialer, login func(context.Context, *arcus.Conn) error,
) *Client {
	c := &Client{serviceCode: serviceCode, dialer: arcus.Dialer{Connect: dial, Login: login}}
	c.keeper = zookeeper.Keep(ctx, ensemble, dial, c.forgetRing)
	return c
}

// Get reads a key. A miss is arcus.ErrMiss.
func (c *Client) Get(ctx context.Context, key string) (value []byte, err error) {
	err = c.send(ctx, key, func(ctx context.Context, conn *arcus.Conn) (err error) {
		value, err = conn.Get(ctx, key)
		return err
	})
	return value, err
}

// Set stores a key. A lifetime of zero never ends.
func (c *Client) Set(ctx context.Context, key string, value []byte, lifetime time.Duration) error {
	return c.send(ctx, key, func(ctx context.Context, conn *arcus.Conn) error { return conn.Set(ctx, key, value, lifetime) })
}

// Owner returns the ip:port of the node that owns a key. While ZooKeeper is away, the last ring counts.
func (c *Client) Owner(ctx context.Context, key string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	if !c.ringIsFresh.Swap(true) {
		if err = c.readRing(ctx); err != nil {
			c.forgetRing()
		}
	}
	if owner := c.ring.Writer(key); owner != "" {
		return owner.Address(), nil
	}
	c.forgetRing() // A list that does not exist yet cannot be watched.
	return "", errors.Join(errors.New("service code "+c.serviceCode+" has no node for this key"), err)
}

func (c *Client) readRing(ctx context.Context) error {
	session, err := c.keeper.Session()
	if err != nil {
		return err
	}
	service, err := registry.Discover(ctx, session.Watching("client", c.forgetRing), c.serviceCode)
	if err != nil {
		return err
	}
	entries, err := service.Ring(ctx)
	if err == nil {
		c.ring = registry.NewLocator(entries)
		c.replicated.Store(service.Replicated)
	}
	return err
}

func (c *Client) forgetRing() { c.ringIsFresh.Store(false) }
