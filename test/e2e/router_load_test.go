//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	loadedKeys = 300
	// A move of keys needs the machine's cores more than the load does.
	requestGap = 5 * time.Millisecond
)

// dialFunc opens a connection to a router that is ready for requests.
type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// plainLoad is clients that know only one address. They set, delete and read keys, and note what they are told.
type plainLoad struct {
	*scene
	began  time.Time
	tokens atomic.Uint32
	stop   func()

	mu     sync.Mutex
	ops    []history.Op
	errors []error
}

func newPlainClient(dial dialFunc) *memcache.Client {
	client := memcache.New("127.0.0.1:11211") // The library insists on an address, which dial ignores.
	client.DialContext, client.Timeout = dial, 30*time.Second
	return client
}

// startPlainLoad runs a client for each way to connect. Each keeps its connection.
func (s *scene) startPlainLoad(dials ...dialFunc) *plainLoad {
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	l := &plainLoad{scene: s, began: time.Now(), stop: func() {
		cancel()
		running.Wait()
	}}
	s.Cleanup(l.stop)
	for _, dial := range dials {
		running.Go(func() {
			client, ticker := newPlainClient(dial), time.NewTicker(requestGap)
			defer client.Close()
			for ; ctx.Err() == nil; <-ticker.C {
				l.request(client)
			}
		})
	}
	l.audit("the start")
	return l
}

func (l *plainLoad) request(client *memcache.Client) {
	op := history.Op{Key: fmt.Sprint("key", rand.N(loadedKeys)), Action: history.Read, Outcome: history.Done, Start: time.Since(l.began)}
	var err error
	switch choice := rand.N(10); {
	case choice < 4:
		op.Action, op.Token = history.Begin, history.Token(l.tokens.Add(1))
		err = client.Set(&memcache.Item{Key: op.Key, Value: fmt.Append(nil, op.Token)})
	case choice < 5:
		op.Action = history.Delete
		err = client.Delete(op.Key)
	default:
		op.Item.Begun, err = readToken(client, op.Key)
	}
	op.End = time.Since(l.began)
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(err, memcache.ErrCacheMiss) {
		op.Outcome = history.Missing
	} else if err != nil {
		op.Outcome, l.errors = history.Unknown, append(l.errors, fmt.Errorf("%s, %s %s: %w", time.Now().Format(time.StampMilli), op.Action, op.Key, err))
	}
	l.ops = append(l.ops, op)
}

func readToken(client *memcache.Client, key string) (history.Token, error) {
	item, err := client.Get(key)
	if err != nil {
		return 0, err
	}
	token, err := strconv.ParseUint(string(item.Value), 10, 32)
	return history.Token(token), err
}

// audit lets the clients come by every key some more times, and fails if any has had an error since the last audit.
func (l *plainLoad) audit(after string) {
	l.Helper()
	requests := func() int {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.ops)
	}
	enough := requests() + 5*loadedKeys
	rig.Await(l, func(c *assert.CollectT) { assert.GreaterOrEqual(c, requests(), enough) })
	l.mu.Lock()
	defer l.mu.Unlock()
	assert.Empty(l, l.errors[:min(5, len(l.errors))], "%d errors in %s", len(l.errors), after)
	l.errors = nil
}

// finish stops the clients, and returns what they have seen.
func (l *plainLoad) finish() []history.Op {
	l.stop()
	require.Empty(l, l.errors)
	require.True(l, slices.ContainsFunc(l.ops, func(op history.Op) bool { return op.Item.Begun != 0 }), "no read was a hit")
	l.Logf("%d requests: %d old values, %d keys missed", len(l.ops), len(history.Check(l.ops)), len(history.Losses(l.ops)))
	return l.ops
}
