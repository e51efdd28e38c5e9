package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

var kinds = []string{"set", "lop", "sop", "mop", "bop"}

// model is the last state of a key that a server acknowledged.
type model struct {
	key, kind string
	// content is nil for a key that must be a miss.
	content []string
	// unknown is true from a write that got no answer until the key is deleted.
	unknown bool
}

// Checker keeps changing items of all five types, and leaves as many others alone. A miss is never wrong.
type Checker struct {
	mu          sync.Mutex
	client      *client
	random      *rand.Rand
	serial      int
	busy, still []*model
	writes      atomic.Int64
	// mayWrite is nil for a client that writes however old its view of the ring is.
	mayWrite func() bool
}

// Check creates twice so many items, and goes on writing until the test ends.
func (c *Cluster) Check(items int) *Checker {
	c.catchUp()
	checker := &Checker{client: c.newClient(rig.Patience), random: rand.New(rand.NewPCG(1, 2))}
	for i := range 2 * items {
		m := &model{key: fmt.Sprint("checked:", i), kind: kinds[i%len(kinds)]}
		checker.create(m)
		checker.extend(m)
		require.False(c.t, m.unknown)
		if i < items {
			checker.busy = append(checker.busy, m)
		} else {
			checker.still = append(checker.still, m)
		}
	}
	c.t.Cleanup(checker.client.hangUp)
	checker.client.dialTimeout = c.DialTimeout
	Repeat(c.t, func(context.Context) {
		time.Sleep(time.Millisecond + c.Pause) // It leaves the machine to the servers.
		checker.mu.Lock()
		defer checker.mu.Unlock()
		if checker.mayWrite == nil || checker.mayWrite() {
			checker.change(checker.busy[checker.random.IntN(items)])
			checker.writes.Add(1)
		}
	})
	return checker
}

// AwaitWrites waits for so many more changes.
func (c *Checker) AwaitWrites(count int64) {
	until := c.writes.Load() + count
	rig.Await(c.client.t, func(t *assert.CollectT) { assert.GreaterOrEqual(t, c.writes.Load(), until) })
}

// NeverLate holds the writes whenever the ring may have changed unseen for longer than the limit.
func (c *Checker) NeverLate(limit time.Duration) {
	confirmedAt := c.client.keepConfirming(limit / 5)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mayWrite = func() bool { return time.Since(confirmedAt()) < limit }
}

// Refill gives each untouched item a new content, whether or not it was lost.
func (c *Checker) Refill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.client.catchUp()
	// A pass can outlast Patience on a busy machine, so only one that fails is held to it.
	for deadline := time.Now().Add(rig.Patience); ; {
		failed := slices.IndexFunc(c.still, func(m *model) bool { return !c.renew(m) })
		if failed < 0 {
			return
		}
		m := c.still[failed]
		require.True(c.client.t, time.Now().Before(deadline), "writes keep failing, last of %s", m.key)
		rig.Await(c.client.t, func(t *assert.CollectT) { assert.True(t, c.renew(m), m.key) })
	}
}

func (c *Checker) renew(m *model) (stored bool) {
	c.remove(m)
	if c.create(m); m.content == nil {
		return false
	}
	c.extend(m)
	return m.content != nil && !m.unknown
}

// Findings are the result of an audit.
type Findings struct {
	Wrong []string
	// Kept tells for each untouched key whether it is still there.
	Kept map[string]bool
}

// Share returns the share of the untouched keys that meet a condition.
func (f Findings) Share(counts func(key string) bool) float64 {
	var count int
	for key := range f.Kept {
		if counts(key) {
			count++
		}
	}
	return float64(count) / float64(len(f.Kept))
}

// KeptShare returns the share of the untouched keys that is still there.
func (f Findings) KeptShare() float64 { return f.Share(func(key string) bool { return f.Kept[key] }) }

// Audit holds the writes, and returns the wrong values and the share of the untouched items that is still there.
func (c *Checker) Audit() (wrong []string, kept float64) {
	findings, err := c.TryAudit(rig.Patience)
	require.NoError(c.client.t, err)
	return findings.Wrong, findings.KeptShare()
}

// TryAudit is Audit for a ring in which a node may not answer.
func (c *Checker) TryAudit(dialTimeout time.Duration) (Findings, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.client.catchUp()
	c.client.hangUp()
	auditor, findings := c.client.newClient(dialTimeout), Findings{Kept: map[string]bool{}}
	defer auditor.hangUp()
	for i, m := range slices.Concat(c.still, c.busy) {
		var content []string
		err := auditor.with(auditor.owner(m.key), func(conn *Conn) (err error) {
			content, err = conn.Content(m.kind, m.key)
			return err
		})
		if err != nil {
			return findings, err
		}
		found := content != nil && !m.unknown
		if found && (m.content == nil || !slices.Equal(content, m.content)) {
			findings.Wrong = append(findings.Wrong, fmt.Sprintf("%s holds %q, not %q", m.key, content, m.content))
		}
		if i < len(c.still) {
			findings.Kept[m.key] = found
		}
	}
	return findings, nil
}

func (c *Checker) remove(m *model) {
	if _, answered := c.ask(m, "delete "+m.key); answered {
		m.content, m.unknown = nil, false
	}
}

func (c *Checker) change(m *model) {
	switch dice := c.random.IntN(10); {
	case m.unknown || dice == 0 || len(m.content) > 20:
		c.remove(m)
	case m.content == nil || dice == 1 && m.kind == "set":
		c.create(m)
	case dice == 2 && (m.kind == "lop" || m.kind == "bop") && len(m.content) > 0:
		which := "0"
		if m.kind == "bop" {
			which = strings.Fields(m.content[0])[0]
		}
		c.apply(m, m.kind+" delete "+m.key+" "+which, m.content[1:])
	default:
		c.extend(m)
	}
}

func (c *Checker) create(m *model) {
	c.serial++
	request, content := m.kind+" create "+m.key+" 0 3600 100", []string{}
	if number := strconv.Itoa(c.serial); m.kind == "set" {
		request, content = fmt.Sprintf("set %s 0 3600 %d\r\n%s", m.key, len(number), number), []string{number}
	}
	if reply, _ := c.ask(m, request); reply == "STORED" || reply == "CREATED" {
		m.content = content
	}
}

// extend builds on whatever the server holds, which is where an old copy does the most harm.
func (c *Checker) extend(m *model) {
	c.serial++
	if m.kind == "set" {
		number, _ := strconv.Atoi(m.content[0])
		if c.serial%2 == 0 || number > 1e12 {
			c.apply(m, "incr "+m.key+" 1", []string{strconv.Itoa(number + 1)})
		} else {
			c.apply(m, "append "+m.key+" 0 0 1\r\n7", []string{m.content[0] + "7"})
		}
		return
	}
	data := fmt.Sprintf("%09d", c.serial)
	label := map[string]string{"mop": "f" + data + " ", "bop": fmt.Sprint(c.serial, " 0x0F ")}[m.kind]
	position := map[string]string{"lop": "-1 "}[m.kind]
	c.apply(m, fmt.Sprintf("%s insert %s %s%s9\r\n%s", m.kind, m.key, position, label, data), slices.Concat(m.content, []string{label + "9 " + data}))
}

// apply changes an item that should exist. If it was lost, it has to stay lost.
func (c *Checker) apply(m *model, request string, content []string) {
	if reply, _ := c.ask(m, request); reply == "NOT_FOUND" || reply == "NOT_STORED" {
		content = nil
	}
	m.content = content
}

func (c *Checker) ask(m *model, request string) (reply string, answered bool) {
	err := c.client.with(c.client.owner(m.key), func(conn *Conn) (err error) {
		// A pod that is gone does not even refuse.
		if err = conn.Send(request + "\r\n"); err == nil {
			_ = conn.socket.SetDeadline(time.Now().Add(3 * time.Second))
			reply, err = conn.Line()
		}
		return err
	})
	m.unknown = m.unknown || err != nil
	return reply, err == nil
}
