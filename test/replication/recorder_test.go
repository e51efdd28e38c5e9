//go:build integration

package replication

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// kinds are the five item types, by the first word of their commands.
var kinds = []string{"set", "lop", "sop", "mop", "bop"}

// keyOf names an item so that its type can be told.
func keyOf(use string, number int) string {
	return fmt.Sprintf("%s:%s%d", kinds[number%len(kinds)], use, number)
}

func kindOf(key string) string { return key[:3] }

// requestFor spells an action. A value is a list of tokens. A collection has its first token in its flags.
func requestFor(op history.Op) string {
	kind, token := kindOf(op.Key), fmt.Sprint(op.Token)
	switch {
	case op.Action == history.Read:
		return traffic.ReadAll(kind, op.Key)
	case op.Action == history.Delete:
		return "delete " + op.Key
	case op.Action == history.Remove:
		return fmt.Sprintf("bop delete %s %s", op.Key, token)
	case op.Action == history.Begin && kind == "set":
		return fmt.Sprintf("set %s 0 0 %d\r\n%s", op.Key, len(token), token)
	case op.Action == history.Begin:
		return fmt.Sprintf("%s create %s %s 0 4000", kind, op.Key, token)
	case kind == "set":
		return fmt.Sprintf("append %s 0 0 %d\r\n,%s", op.Key, len(token)+1, token)
	}
	place := map[string]string{"lop": "-1 ", "mop": "f" + token + " ", "bop": token + " "}[kind]
	return fmt.Sprintf("%s insert %s %s%d\r\n%s", kind, op.Key, place, len(token), token)
}

// interpret returns no outcome for a reply that the request should never get.
func interpret(op history.Op, reply []string) (history.Outcome, history.Item) {
	word := "END"
	if len(reply) > 0 {
		word, _, _ = strings.Cut(reply[0], " ")
	}
	switch isRead := op.Action == history.Read; {
	case word == "SERVER_ERROR":
		return history.Unknown, history.Item{}
	case word == "SWITCHOVER", word == "REPL_SLAVE", word == "EXISTS" && op.Action == history.Begin:
		return history.Refused, history.Item{}
	case word == "NOT_FOUND", word == "END" && isRead, word == "NOT_STORED" && op.Action == history.Add:
		return history.Missing, history.Item{}
	case word == "NOT_FOUND_ELEMENT", !isRead && slices.Contains([]string{"STORED", "CREATED", "DELETED"}, word):
		return history.Done, history.Item{}
	case word == "VALUE" && isRead && len(reply) > 1:
		if item, err := parseItem(kindOf(op.Key), reply); err == nil {
			return history.Done, item
		}
	}
	return "", history.Item{}
}

func parseItem(kind string, reply []string) (history.Item, error) {
	words := strings.Split(reply[1], ",")
	if kind != "set" {
		words = strings.Fields(reply[0])[1:2]
		for _, element := range reply[1:] {
			words = append(words, element[strings.LastIndexByte(element, ' ')+1:])
		}
	}
	tokens := make([]history.Token, len(words))
	for i, word := range words {
		number, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			return history.Item{}, err
		}
		tokens[i] = history.Token(number)
	}
	return history.Item{Begun: tokens[0], Added: tokens[1:]}, nil
}

// recorder keeps the history of all clients of a test.
type recorder struct {
	t      testing.TB
	origin time.Time
	tokens atomic.Uint32

	mu  sync.Mutex
	ops []history.Op
	// failures describes the requests that an application would have seen fail.
	failures []string
}

func newRecorder(t testing.TB) *recorder {
	r := &recorder{t: t, origin: time.Now()}
	t.Logf("the history counts from %s", r.origin.Format(time.RFC3339Nano))
	return r
}

// route sends a request somewhere, and says where.
type route func(key, request string) (reply []string, node string, err error)

// at is the route to one front, whatever that answers.
func (c *client) at(address string) route {
	return func(_, request string) ([]string, string, error) {
		reply, err := c.AskAt(address, request)
		return reply, address, err
	}
}

// Do sends a request, with a new token if it stores something, and returns what came of it.
func (r *recorder) Do(send route, op history.Op) history.Op {
	if op.Action == history.Begin || op.Action == history.Add {
		op.Token = history.Token(r.tokens.Add(1))
	}
	request := requestFor(op)
	op.Start = time.Since(r.origin)
	reply, node, err := send(op.Key, request)
	op.End, op.Node = time.Since(r.origin), node
	switch {
	case errors.Is(err, errNotSent):
		op.Outcome = history.Refused
	case err != nil:
		op.Outcome = history.Unknown
	default:
		op.Outcome, op.Item = interpret(op, reply)
		if !assert.NotEmpty(r.t, op.Outcome, "%s has answered %q with %q", node, request, reply) {
			op.Outcome = history.Unknown
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ops = append(r.ops, op)
	if _, redirected := redirection(reply); err != nil || redirected || op.Outcome == history.Unknown {
		r.failures = append(r.failures, fmt.Sprintf("%v: %q, %v", op, reply, err))
	}
	return op
}

// History returns the requests that have ended.
func (r *recorder) History() []history.Op {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ops)
}

// AssertNoFailure shows the first few requests that got an error or no answer.
func (r *recorder) AssertNoFailure() {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	assert.Empty(r.t, r.failures[:min(len(r.failures), 5)], "%d of %d requests have failed", len(r.failures), len(r.ops))
}

// assertNone shows the first few breaches.
func assertNone(t testing.TB, breaches []history.Breach) {
	t.Helper()
	for _, breach := range breaches[:min(len(breaches), 5)] {
		t.Errorf("one of %d breaches: %v", len(breaches), breach)
	}
}
