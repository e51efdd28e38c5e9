package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	ledgerWriters = 4
	// A member without a lease holds a request for less than this.
	ledgerPatience = 8 * time.Second
)

// account is what an item has to hold.
type account struct {
	key, kind string
	// acknowledged is its value, or its elements in their order.
	acknowledged []string
	// doubtful holds what was written without an answer, and so may be there or not.
	doubtful []string
}

// Ledger keeps changing the items of a replicated cache, of all five types. Unlike a Checker it accepts no miss.
type Ledger struct {
	cluster  *Cluster
	accounts []*account
	// writing is shared by the writers, each of which has accounts of its own, and taken whole by an audit.
	writing              sync.RWMutex
	serial, acknowledged atomic.Int64
}

// LedgerItems is how many items the server under test is given: the stand-in is slower than ARCUS.
func LedgerItems() int {
	if os.Getenv("ARCUS_HOME") == "" {
		return 10_000
	}
	return 100_000
}

// KeepLedger creates so many items, and goes on writing until the test ends.
func (c *Cluster) KeepLedger(items int) *Ledger {
	l := &Ledger{cluster: c}
	for i := range items {
		l.accounts = append(l.accounts, &account{key: fmt.Sprint("ledger:", i), kind: kinds[i%len(kinds)], acknowledged: []string{l.nextValue()}})
	}
	l.pipeline(func(a *account) string {
		if a.kind == "set" {
			return a.write(a.acknowledged[0])
		}
		return a.kind + " create " + a.key + " 0 0 4000 noreply\r\n" + a.write(a.acknowledged[0])
	}, func(a *account, reply []string) { require.Equal(c.t, []string{"STORED"}, reply, a.key) })

	for own := range slices.Chunk(l.accounts, items/ledgerWriters) {
		writer, random := c.newClient(c.DialTimeout), rand.New(rand.NewPCG(1, 2))
		c.t.Cleanup(writer.hangUp)
		Repeat(c.t, func(context.Context) {
			time.Sleep(2*time.Millisecond + c.Pause) // It leaves the machine to the servers.
			l.writing.RLock()
			defer l.writing.RUnlock()
			l.change(writer, own[random.IntN(len(own))])
		})
	}
	return l
}

// nextValue returns values that sort in the order in which they were written.
func (l *Ledger) nextValue() string { return fmt.Sprint(100_000_000 + l.serial.Add(1)) }

// write returns the request that replaces a value, or adds an element.
func (a *account) write(value string) string {
	head := map[string]string{
		"set": "set %s 0 0", "lop": "lop insert %s -1", "sop": "sop insert %s", "mop": "mop insert %s f" + value, "bop": "bop insert %s " + value,
	}
	return fmt.Sprintf(head[a.kind]+" %d\r\n%s", a.key, len(value), value)
}

func (l *Ledger) change(writer *client, a *account) {
	value, sent := l.nextValue(), false
	var reply string
	_ = writer.with(writer.owner(a.key), func(conn *Conn) (err error) {
		conn.patience, sent = ledgerPatience, true
		if err = conn.Send(a.write(value) + "\r\n"); err == nil {
			reply, err = conn.Line()
		}
		return err
	})
	switch word, _, _ := strings.Cut(reply, " "); {
	case word == "STORED":
		if l.acknowledged.Add(1); a.kind == "set" {
			a.acknowledged, a.doubtful = nil, nil
		}
		a.acknowledged = append(a.acknowledged, value)
	case word == "SWITCHOVER" || word == "REPL_SLAVE": // It must not have been executed.
		writer.hangUp()
	case sent:
		a.doubtful = append(a.doubtful, value)
		assert.Contains(l.cluster.t, []string{"", "SERVER_ERROR"}, word, "a write to %s", a.key)
	}
}

// AwaitWrites waits until so many more have been acknowledged.
func (l *Ledger) AwaitWrites(count int64) {
	until := l.acknowledged.Load() + count
	rig.Await(l.cluster.t, func(t *assert.CollectT) { assert.GreaterOrEqual(t, l.acknowledged.Load(), until) })
}

// Audit holds the writes, and fails the test unless the masters have every item, with every acknowledged write and nothing else.
func (l *Ledger) Audit(after string) {
	l.cluster.t.Helper()
	l.writing.Lock()
	defer l.writing.Unlock()
	var wrong []string
	var doubtful int
	l.pipeline(func(a *account) string { return ReadAll(a.kind, a.key) }, func(a *account, reply []string) {
		if doubtful += len(a.doubtful); !a.admits(reply) {
			wrong = append(wrong, fmt.Sprintf("%s reads %q, not %q or perhaps %q", a.key, reply, a.acknowledged, a.doubtful))
		}
	})
	require.Zero(l.cluster.t, len(wrong), "items that are lost or wrong after %s, such as %s", after, wrong[:min(5, len(wrong))])
	l.cluster.t.Logf("after %s: all %d items are there, with %d acknowledged writes and %d in doubt", after, len(l.accounts), l.acknowledged.Load(), doubtful)
}

func (a *account) admits(reply []string) bool {
	if len(reply) < 2 {
		return false
	}
	var values []string
	for _, line := range reply[1:] {
		values = append(values, line[strings.LastIndexByte(line, ' ')+1:])
	}
	if a.kind == "set" && slices.Contains(a.doubtful, values[0]) {
		return true
	}
	if a.kind == "sop" || a.kind == "mop" {
		slices.Sort(values)
	}
	return slices.Equal(a.acknowledged, slices.DeleteFunc(values, func(value string) bool { return slices.Contains(a.doubtful, value) }))
}

// pipeline sends a request for each item to its master, in batches.
func (l *Ledger) pipeline(request func(*account) string, take func(a *account, reply []string)) {
	l.cluster.catchUp()
	worker := l.cluster.newClient(rig.Patience)
	defer worker.hangUp()
	byMaster := map[string][]*account{}
	for _, a := range l.accounts {
		master := worker.owner(a.key)
		byMaster[master] = append(byMaster[master], a)
	}
	for master, accounts := range byMaster {
		for batch := range slices.Chunk(accounts, batchSize) {
			require.NoError(l.cluster.t, worker.with(master, func(conn *Conn) error {
				var requests strings.Builder
				for _, a := range batch {
					requests.WriteString(request(a) + "\r\n")
				}
				if err := conn.Send(requests.String()); err != nil {
					return err
				}
				for _, a := range batch {
					reply, err := conn.Reply()
					if err != nil {
						return err
					}
					take(a, reply)
				}
				return nil
			}))
		}
	}
}
