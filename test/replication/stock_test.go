//go:build integration

package replication

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// stock is items of all five types that nobody changes, in a cache of one group.
type stock struct {
	group *group
	count int
}

// stockBatch is small enough that the replies fit into a socket's buffer while the requests are being sent.
const stockBatch = 250

func stockItem(number int) history.Item {
	first := history.Token(10*number + 1)
	return history.Item{Begun: first, Added: []history.Token{first + 1, first + 2}}
}

// Stock stores so many items through the master.
func (g *group) Stock(count int) stock {
	t, s := g.cache.t, stock{g, count}
	conn := g.Master().Connect()
	defer conn.Close()
	s.pipeline(conn, func(number int) []history.Op {
		key, item := keyOf("stock", number), stockItem(number)
		ops := []history.Op{{Key: key, Action: history.Begin, Token: item.Begun}}
		for _, token := range item.Added {
			ops = append(ops, history.Op{Key: key, Action: history.Add, Token: token})
		}
		return ops
	}, func(_ int, op history.Op, reply []string) {
		if outcome, _ := interpret(op, reply); outcome != history.Done {
			t.Fatalf("%q got %q", requestFor(op), reply)
		}
	})
	return s
}

// CountAt returns how many of the items a member serves. One that differs from what was stored fails the test.
func (s stock) CountAt(m *member) (found int) {
	conn := m.Connect()
	defer conn.Close()
	s.pipeline(conn, func(number int) []history.Op {
		return []history.Op{{Key: keyOf("stock", number), Action: history.Read}}
	}, func(number int, op history.Op, reply []string) {
		outcome, item := interpret(op, reply)
		if outcome == history.Missing {
			return
		}
		if kindOf(op.Key) == "sop" || kindOf(op.Key) == "mop" {
			slices.Sort(item.Added)
		}
		if want := stockItem(number); item.Begun != want.Begun || !slices.Equal(item.Added, want.Added) {
			m.t.Fatalf("%s has %q for %s, not %v", m, reply, op.Key, want)
		}
		found++
	})
	return found
}

// RequireAt fails unless the members serve all items.
func (s stock) RequireAt(members ...*member) {
	s.group.cache.t.Helper()
	require.NotEmpty(s.group.cache.t, members)
	for _, m := range members {
		require.Equal(m.t, s.count, s.CountAt(m), "items at %s", m)
	}
}

func (s stock) pipeline(conn *traffic.Conn, opsOf func(number int) []history.Op, visit func(number int, op history.Op, reply []string)) {
	t := s.group.cache.t
	for from := 0; from < s.count; from += stockBatch {
		var batch [][]history.Op
		var requests strings.Builder
		for number := from; number < min(from+stockBatch, s.count); number++ {
			batch = append(batch, opsOf(number))
			for _, op := range batch[number-from] {
				requests.WriteString(requestFor(op) + "\r\n")
			}
		}
		require.NoError(t, conn.Send(requests.String()))
		for i, ops := range batch {
			for _, op := range ops {
				reply, err := conn.Reply()
				if err != nil {
					t.Fatalf("%q: %v", requestFor(op), err)
				}
				visit(from+i, op, reply)
			}
		}
	}
}
