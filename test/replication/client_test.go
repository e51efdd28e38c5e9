//go:build integration

package replication

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// errNotSent means that no front can have run a request.
var errNotSent = errors.New("not sent")

// client is one thread of an application. Like the real ones, it follows the ring and the redirects.
type client struct {
	cache *cache
	// patience is how long it waits for a reply.
	patience time.Duration
	// lag is how late it hears from ZooKeeper of what has changed since it started.
	lag     time.Duration
	started time.Time
	// eager has it connect to each member as soon as it hears of it, as the real clients do.
	eager bool

	seen *view
	// redirects holds the masters that fronts have named since the ring last changed, by group.
	redirects map[string]string
	conns     map[string]*traffic.Conn
}

// NewClient returns one that hangs up when the test ends.
func (c *cache) NewClient(patience time.Duration) *client {
	created := &client{cache: c, patience: patience, started: time.Now(), conns: map[string]*traffic.Conn{}}
	c.t.Cleanup(created.HangUp)
	return created
}

// HangUp closes all connections. The next request opens one again.
func (c *client) HangUp() {
	for address := range c.conns {
		c.drop(address)
	}
}

func (c *client) drop(address string) {
	c.conns[address].Close()
	delete(c.conns, address)
}

// groupOf takes in the news, and hangs up on the members that have left.
func (c *client) groupOf(key string) string {
	if current := c.cache.ring.seen(min(c.lag, time.Since(c.started))); current != c.seen {
		c.seen, c.redirects = current, map[string]string{}
		for _, address := range slices.Collect(maps.Keys(c.conns)) {
			if !current.lists(address) {
				c.drop(address)
			}
		}
		if c.eager {
			c.connectToAll()
		}
	}
	return c.seen.Owner(key)
}

func (c *client) connectToAll() {
	for _, listed := range c.seen.groups {
		for _, address := range append([]string{listed.master}, listed.slaves...) {
			_ = c.connect(address) // A request tries again.
		}
	}
}

// MasterOf returns the address to which the client would write a key.
func (c *client) MasterOf(key string) string {
	group := c.groupOf(key)
	if named, ok := c.redirects[group]; ok {
		return named
	}
	return c.seen.groups[group].master
}

// SlaveOf returns the address of any slave, or of the master if there is none.
func (c *client) SlaveOf(key string) string {
	group := c.groupOf(key)
	if slaves := c.seen.groups[group].slaves; len(slaves) > 0 {
		return slaves[rand.IntN(len(slaves))]
	}
	return c.MasterOf(key)
}

// Ask sends a request to the master of a key, and on to whichever member that names. It also returns who had it last.
func (c *client) Ask(key, request string) (reply []string, node string, err error) {
	for range 3 {
		node = c.MasterOf(key)
		reply, err = c.AskAt(node, request)
		named, redirected := redirection(reply)
		if !redirected || named == "" {
			break
		}
		c.redirects[c.seen.Owner(key)] = named
	}
	return reply, node, err
}

func (c *client) connect(address string) error {
	// A vacated group is listed with an address that is none of the test's.
	if !strings.HasSuffix(address, ":"+strconv.Itoa(c.cache.ports.front)) {
		return fmt.Errorf("%w: %q is no member's address", errNotSent, address)
	}
	if c.conns[address] == nil {
		conn, err := traffic.Dial(c.cache.t, "tcp", withoutRelay(address), c.patience)
		if err != nil {
			return errors.Join(errNotSent, err)
		}
		c.conns[address] = conn
	}
	return nil
}

// AskAt sends a request to one front.
func (c *client) AskAt(address, request string) ([]string, error) {
	if err := c.connect(address); err != nil {
		return nil, err
	}
	reply, err := c.conns[address].Ask(request)
	if _, redirected := redirection(reply); err != nil || redirected {
		c.drop(address)
	}
	return reply, err
}

// redirection reports whether a reply says that the front is not the master, and whom it names instead.
func redirection(reply []string) (master string, redirected bool) {
	if len(reply) != 1 {
		return "", false
	}
	word, master, _ := strings.Cut(reply[0], " ")
	return master, word == "SWITCHOVER" || word == "REPL_SLAVE"
}
