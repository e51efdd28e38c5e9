//go:build integration

package replication

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// listing holds the addresses in a group's entries.
type listing struct {
	master string
	slaves []string
}

// view is the ring at one time.
type view struct {
	ring.Ring
	since   time.Time
	entries []string
	groups  map[string]listing
}

func (v *view) lists(address string) bool {
	return slices.ContainsFunc(v.entries, func(entry string) bool { return strings.Contains(entry, "^"+address+"-") })
}

// ringOf returns that of so many groups.
func ringOf(groups int) ring.Ring {
	var names []string
	for number := range groups {
		names = append(names, groupName(number))
	}
	return ring.New(names)
}

// ringLog holds each ring that ZooKeeper has told of. The last one stands while ZooKeeper is away.
type ringLog struct {
	t       testing.TB
	mu      sync.Mutex
	views   []*view
	changed chan struct{}
}

func followRing(c *cache) *ringLog {
	log := &ringLog{t: c.t, views: []*view{{}}, changed: make(chan struct{})}
	var pool zookeeper.Pool
	c.t.Cleanup(pool.Close)
	news := make(chan struct{}, 1)
	notify := func() {
		select {
		case news <- struct{}{}:
		default:
		}
	}
	traffic.Repeat(c.t, func(ctx context.Context) {
		if session, err := pool.Session(zookeeper.Target{Address: c.ZooKeeper.Address(), Dial: zookeeper.DialDirect}, "clients", notify); err == nil {
			if entries, err := session.Children(ctx, c.ringPath()); err == nil {
				log.add(entries)
			}
		}
		select {
		case <-news:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	})
	return log
}

// add fails the test on a listing that the Java client would ignore.
func (l *ringLog) add(entries []string) {
	if slices.Equal(entries, l.seen(0).entries) {
		return
	}
	groups, addresses := map[string]listing{}, map[string]bool{}
	for _, entry := range entries {
		head, _, _ := strings.Cut(entry, "-")
		parts := strings.Split(head, "^")
		if !assert.Len(l.t, parts, 3, "the entry %q", entry) {
			return
		}
		listed, address := groups[parts[0]], parts[2]
		if parts[1] == "M" {
			assert.Empty(l.t, listed.master, "two masters in %q", entries)
			listed.master = address
		} else {
			listed.slaves = append(listed.slaves, address)
		}
		assert.False(l.t, addresses[address], "one address twice in %q", entries)
		groups[parts[0]], addresses[address] = listed, true
	}
	for name, listed := range groups {
		assert.NotEmpty(l.t, listed.master, "%s has no master in %q", name, entries)
		assert.LessOrEqual(l.t, len(listed.slaves), 2, "%s has too many slaves in %q", name, entries)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.views = append(l.views, &view{ring.New(slices.Sorted(maps.Keys(groups))), time.Now(), entries, groups})
	close(l.changed)
	l.changed = make(chan struct{})
}

// seen returns the ring as a client knows it that hears of each change so much later.
func (l *ringLog) seen(lag time.Duration) *view {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, v := range slices.Backward(l.views) {
		if time.Since(v.since) >= lag {
			return v
		}
	}
	return l.views[0]
}

// await returns as soon as the ring meets a condition, where polling would be late.
func (l *ringLog) await(condition func(*view) bool, format string, args ...any) {
	l.t.Helper()
	for timeout := time.After(rig.Patience); ; {
		l.mu.Lock()
		current, changed := l.views[len(l.views)-1], l.changed
		l.mu.Unlock()
		if condition(current) {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			l.t.Fatalf(format+": the ring is %q", append(args, current.entries)...)
		}
	}
}
