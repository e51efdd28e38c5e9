//go:build integration

package replication

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// stock is items of all five types that nobody changes.
type stock struct {
	cache   *cache
	numbers []int
}

// stockBatch is small enough that the replies fit into a socket's buffer while the requests are being sent.
const stockBatch = 250

func stockItem(number int) history.Item {
	first := history.Token(10*number + 1)
	return history.Item{Begun: first, Added: []history.Token{first + 1, first + 2}}
}

// isItem compares what was read with an item whose tokens rise.
func isItem(key string, read, want history.Item) bool {
	if kindOf(key) == "sop" || kindOf(key) == "mop" {
		slices.Sort(read.Added)
	}
	return read.Begun == want.Begun && slices.Equal(read.Added, want.Added)
}

// Stock stores so many items, each through the master of its group.
func (c *cache) Stock(count int) stock {
	s := stock{cache: c}
	for number := range count {
		s.numbers = append(s.numbers, number)
	}
	for _, g := range c.Groups[:c.groups] {
		s.Of(g).storeAt(g.Master())
	}
	return s
}

// Where returns the items whose keys meet a condition.
func (s stock) Where(meets func(key string) bool) stock {
	return stock{s.cache, slices.DeleteFunc(slices.Clone(s.numbers), func(number int) bool { return !meets(keyOf("stock", number)) })}
}

// Of returns the items that belong to a group by the layout.
func (s stock) Of(g *group) stock {
	owners := ringOf(s.cache.groups)
	return s.Where(func(key string) bool { return owners.Owner(key) == g.name })
}

// Moving returns the items that change groups between two sizes of the cache.
func (s stock) Moving(from, to int) stock {
	before, after := ringOf(from), ringOf(to)
	return s.Where(func(key string) bool { return before.Owner(key) != after.Owner(key) })
}

// Without returns the items that are not among some others.
func (s stock) Without(others stock) stock {
	return stock{s.cache, slices.DeleteFunc(slices.Clone(s.numbers), func(number int) bool { return slices.Contains(others.numbers, number) })}
}

func (s stock) storeAt(m *member) {
	t, conn := s.cache.t, m.Connect()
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
}

// DeleteAt deletes the items through a member, whether or not they are there.
func (s stock) DeleteAt(m *member) {
	conn := m.Connect()
	defer conn.Close()
	s.pipeline(conn, func(number int) []history.Op {
		return []history.Op{{Key: keyOf("stock", number), Action: history.Delete}}
	}, func(_ int, _ history.Op, reply []string) {
		require.Contains(m.t, []string{"DELETED", "NOT_FOUND"}, strings.Join(reply, ";"))
	})
}

// CountAt returns how many of the items a member serves. One that differs from what was stored fails the test.
func (s stock) CountAt(m *member) int { return s.count(m, m.Connect()) }

// CountInServerOf is CountAt past the front, which would relay.
func (s stock) CountInServerOf(m *member) int { return s.count(m, m.ConnectServer()) }

func (s stock) count(m *member, conn *traffic.Conn) (found int) {
	defer conn.Close()
	s.pipeline(conn, func(number int) []history.Op {
		return []history.Op{{Key: keyOf("stock", number), Action: history.Read}}
	}, func(number int, op history.Op, reply []string) {
		outcome, item := interpret(op, reply)
		if outcome == history.Missing {
			return
		}
		if want := stockItem(number); !isItem(op.Key, item, want) {
			m.t.Fatalf("%s has %q for %s, not %v", m, reply, op.Key, want)
		}
		found++
	})
	return found
}

// RequireAt fails unless the members serve all items.
func (s stock) RequireAt(members ...*member) {
	s.cache.t.Helper()
	require.NotEmpty(s.cache.t, members)
	for _, m := range members {
		require.Equal(m.t, len(s.numbers), s.CountAt(m), "items at %s", m)
	}
}

// RequireSpread fails unless each server holds all items of its group, and no other.
func (s stock) RequireSpread() {
	s.cache.t.Helper()
	for _, m := range s.cache.Members() {
		own := s.Of(m.group)
		require.Equal(m.t, len(own.numbers), own.CountInServerOf(m), "its group's items in the server of %s", m)
		require.Equal(m.t, len(own.numbers), s.CountInServerOf(m), "all items in the server of %s", m)
	}
}

func (s stock) pipeline(conn *traffic.Conn, opsOf func(number int) []history.Op, visit func(number int, op history.Op, reply []string)) {
	t := s.cache.t
	for numbers := range slices.Chunk(s.numbers, stockBatch) {
		var batch [][]history.Op
		var requests strings.Builder
		for i, number := range numbers {
			batch = append(batch, opsOf(number))
			for _, op := range batch[i] {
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
				visit(numbers[i], op, reply)
			}
		}
	}
}
