package traffic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const batchSize = 500

// Cluster follows a ring in ZooKeeper, as a client does.
type Cluster struct {
	// DialTimeout is short, since the clients that run through faults meet pods that are gone and never answer.
	DialTimeout time.Duration
	// Pause slows the writers of a Checker or a Ledger further. Set it before they start.
	Pause time.Duration

	t      testing.TB
	znodes *rig.Znodes
	list   string
	dial   zookeeper.Dialer
	view   atomic.Pointer[view]

	requests, failures atomic.Int64
}

type view struct {
	ring.Ring
	nodes []string
	// masters holds the address of each replication group's.
	masters map[string]string
}

// Follow lasts until the test ends.
func Follow(t testing.TB, znodes *rig.Znodes, list string, dial zookeeper.Dialer) *Cluster {
	c := &Cluster{DialTimeout: time.Second, t: t, znodes: znodes, list: list, dial: dial}
	c.view.Store(viewOf(znodes.List(t, list)))
	Repeat(t, func(ctx context.Context) {
		entries, _, changed, err := znodes.ChildrenW(znodes.Chroot + list)
		if err != nil {
			time.Sleep(50 * time.Millisecond)
			return
		}
		c.view.Store(viewOf(entries))
		select {
		case <-changed:
		case <-ctx.Done():
		}
	})
	return c
}

func viewOf(entries []string) *view {
	for i := range entries {
		entries[i], _, _ = strings.Cut(entries[i], "-")
	}
	slices.Sort(entries)
	shards, masters := slices.Clone(entries), map[string]string{}
	for i, entry := range entries {
		shards[i], _, _ = strings.Cut(entry, "^")
		if group, address, isMaster := strings.Cut(entry, "^M^"); isMaster {
			masters[group] = address
		}
	}
	return &view{ring.New(shards), entries, masters}
}

// Owner returns the address to which a key is sent.
func (v *view) Owner(key string) string {
	shard := v.Ring.Owner(key)
	return cmp.Or(v.masters[shard], shard)
}

// Repeat runs step again and again, until the test ends or stop is called.
func Repeat(t testing.TB, step func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			step(ctx)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// Reconnect has each writer hang up before its next request, as it does when the ring changes.
func (c *Cluster) Reconnect() {
	current := c.view.Load()
	c.view.CompareAndSwap(current, new(*current))
}

// Requests returns how many have been made, a batch counting as one, and how many of them got an error or no answer.
func (c *Cluster) Requests() (all, failed int) { return int(c.requests.Load()), int(c.failures.Load()) }

// catchUp waits until the view is what ZooKeeper holds.
func (c *Cluster) catchUp() {
	rig.Await(c.t, func(t *assert.CollectT) { assert.Equal(t, viewOf(c.znodes.List(t, c.list)).nodes, c.view.Load().nodes) })
}

// keepConfirming returns a function that tells when the view was last known to be right. It writes to ZooKeeper before
// each look, because a member that is cut off goes on answering reads.
func (c *Cluster) keepConfirming(interval time.Duration) (confirmedAt func() time.Time) {
	const scratch = "/traffic"
	c.znodes.Add(c.t, scratch)
	var last atomic.Pointer[time.Time]
	last.Store(&time.Time{})
	Repeat(c.t, func(context.Context) {
		time.Sleep(interval)
		asked := time.Now()
		_, writeErr := c.znodes.Set(c.znodes.Chroot+scratch, nil, zookeeper.AnyVersion)
		entries, _, err := c.znodes.Children(c.znodes.Chroot + c.list)
		if writeErr == nil && err == nil && slices.Equal(viewOf(entries).nodes, c.view.Load().nodes) {
			last.Store(&asked)
		}
	})
	return func() time.Time { return *last.Load() }
}

// client is one thread of an application, with connections of its own.
type client struct {
	*Cluster
	seen        *view
	conns       map[string]*Conn
	dialTimeout time.Duration
}

func (c *Cluster) newClient(dialTimeout time.Duration) *client {
	return &client{Cluster: c, conns: map[string]*Conn{}, dialTimeout: dialTimeout}
}

// owner hangs up on all nodes when the ring changes, which is when a leaver waits for it.
func (c *client) owner(key string) string {
	if current := c.view.Load(); current != c.seen {
		c.hangUp()
		c.seen = current
	}
	return c.seen.Owner(key)
}

func (c *client) hangUp() {
	for node, conn := range c.conns {
		_ = conn.socket.Close()
		delete(c.conns, node)
	}
}

func (c *client) with(node string, use func(*Conn) error) error {
	var refused bool
	err := c.connected(node, func(conn *Conn) error {
		before := conn.refusals
		defer func() { refused = conn.refusals > before }()
		return use(conn)
	})
	if c.requests.Add(1); err != nil || refused {
		c.failures.Add(1)
	}
	return err
}

func (c *client) connected(node string, use func(*Conn) error) error {
	if node == "" {
		return errors.New("the ring is empty")
	}
	if c.conns[node] == nil {
		ctx, cancel := context.WithTimeout(context.Background(), c.dialTimeout)
		defer cancel()
		socket, err := c.dial(ctx, node)
		if err != nil {
			return err
		}
		c.conns[node] = Over(c.t, socket, rig.Patience)
	}
	err := use(c.conns[node])
	if err != nil {
		// Or the kernel would go on sending the request, and a node that comes back would apply it after later ones.
		if socket, ok := c.conns[node].socket.(*net.TCPConn); ok {
			_ = socket.SetLinger(0)
		}
		c.hangUp()
	}
	return err
}

func (c *client) byOwner(keys []string) map[string][]string {
	groups := map[string][]string{}
	c.owner("")
	for _, key := range keys {
		node := c.seen.Owner(key)
		groups[node] = append(groups[node], key)
	}
	return groups
}

// valueOf differs from key to key.
func valueOf(key string, size int) string { return strings.Repeat(key, size/len(key)+1)[:size] }

func (c *client) setAll(keys []string, size int) (err error) {
	for node, keys := range c.byOwner(keys) {
		err = errors.Join(err, c.with(node, func(conn *Conn) error {
			var requests strings.Builder
			for _, key := range keys {
				fmt.Fprintf(&requests, "set %s 0 0 %d noreply\r\n%s\r\n", key, size, valueOf(key, size))
			}
			_, err := conn.Ask(requests.String() + "version")
			return err
		}))
	}
	return err
}

// getAll returns the keys that were found with their right values.
func (c *client) getAll(keys []string, size int) (found map[string]bool, err error) {
	found = map[string]bool{}
	for node, keys := range c.byOwner(keys) {
		err = errors.Join(err, c.with(node, func(conn *Conn) error {
			reply, err := conn.Ask("get " + strings.Join(keys, " "))
			for item := range slices.Chunk(reply, 2) {
				key := strings.Fields(item[0])[1]
				found[key] = err == nil && assert.Equal(c.t, valueOf(key, size), item[len(item)-1])
			}
			return err
		}))
	}
	return found, err
}

// Values are key-value items that nobody changes.
type Values struct {
	cluster     *Cluster
	count, size int
}

// Load stores so many values, pipelined and without replies, over several connections to each node.
func (c *Cluster) Load(count, size int) *Values {
	v := &Values{c, count, size}
	v.inBatches(func(worker *client, keys []string) error { return worker.setAll(keys, size) })
	return v
}

func valueKey(number int) string { return fmt.Sprint("value:", number) }

// At returns one of the items.
func (v *Values) At(number int) (key, value string) {
	return valueKey(number), valueOf(valueKey(number), v.size)
}

// Kept returns the share of the values that read back right.
func (v *Values) Kept() float64 {
	var kept atomic.Int64
	v.inBatches(func(worker *client, keys []string) error {
		found, err := worker.getAll(keys, v.size)
		kept.Add(int64(len(found)))
		return err
	})
	return float64(kept.Load()) / float64(v.count)
}

func (v *Values) inBatches(work func(*client, []string) error) {
	v.cluster.catchUp()
	var next atomic.Int64
	var workers sync.WaitGroup
	var errs [4]error
	for i := range errs {
		workers.Go(func() {
			worker := v.cluster.newClient(rig.Patience)
			defer worker.hangUp()
			for errs[i] == nil {
				var keys []string
				for n, end := 0, int(next.Add(batchSize)); n < batchSize && end-batchSize+n < v.count; n++ {
					keys = append(keys, valueKey(end-batchSize+n))
				}
				if len(keys) == 0 {
					return
				}
				errs[i] = work(worker, keys)
			}
		})
	}
	workers.Wait()
	require.NoError(v.cluster.t, errors.Join(errs[:]...))
}
