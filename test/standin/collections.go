package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxElementSize  = 16 << 10
	elementOverhead = 32
	defaultMaxCount = 4000
	highestMaxCount = 50000
)

type kind struct {
	name string
	// The first is the default.
	overflowActions []string
}

var kinds = map[string]kind{
	"lop": {"list", []string{"tail_trim", "head_trim", "error"}},
	"sop": {"set", []string{"error"}},
	"mop": {"map", []string{"error"}},
	"bop": {"b+tree", []string{"smallest_trim", "largest_trim", "smallest_silent_trim", "largest_silent_trim", "error"}},
}

func (k kind) allows(overflowAction string) bool {
	return slices.Contains(k.overflowActions, overflowAction)
}

// collection keeps its elements in the order in which the real server lists them.
type collection struct {
	family, overflowAction string
	maxCount               int
	unreadable             bool
	elements               []element

	// Only trees have these. A tree that was emptied keeps the kind of its bkeys.
	bkeyKind bkeyKind
	maxRange bkey
	trimmed  bool
}

// element is named by its bkey's bytes, its field or, in a set, its data.
type element struct{ name, eflag, data string }

func (c *collection) full() bool { return len(c.elements) >= c.maxCount }

func boundedCount(maxCount int) int {
	return either(maxCount < 0, highestMaxCount, min(cmp.Or(maxCount, defaultMaxCount), highestMaxCount))
}

// shape parses the rest of the line as the attributes of a new collection.
func (r *request) shape() *item {
	kind := kinds[r.family()]
	c := &collection{family: r.family(), overflowAction: kind.overflowActions[0], maxCount: defaultMaxCount}
	it := &item{key: r.key, flags: r.count(), collection: c}
	if len(r.args) > 0 {
		it.expires = r.expiry()
	}
	if len(r.args) > 0 {
		c.maxCount = boundedCount(r.signed(r.next(), 32))
	}
	if kind.allows(r.peek(0)) {
		c.overflowAction = r.next()
	}
	c.unreadable = r.take("unreadable")
	r.end()
	return it
}

func create(r *request) {
	it := r.shape()
	r.run = func() string {
		if r.store.get(r.key) != nil {
			return "EXISTS"
		}
		return r.link(it, "CREATED")
	}
}

func (r *request) find(key string, toRead bool) (it *item, refusal string) {
	switch it = r.store.get(key); {
	case it == nil:
		return nil, notFound
	case it.collection == nil || it.family != r.family():
		return nil, typeMismatch
	case toRead && it.unreadable:
		return nil, "UNREADABLE"
	}
	return it, ""
}

// onCollection runs the request on the collection of its key, if there is one that it may use.
func (r *request) onCollection(run func(*item) string) {
	// Only reads lack "noreply". One that deletes needs a readable collection too.
	toRead := r.traits&quiets == 0
	r.run = func() string {
		if r.dataRefused {
			return "CLIENT_ERROR too large value"
		}
		it, refusal := r.find(r.key, toRead)
		if strings.HasSuffix(r.name, " get") {
			r.store.countGet(r.family()+"_get", r.key, refusal != notFound)
		}
		if refusal != "" {
			return refusal
		}
		return run(it)
	}
}

func (r *request) expectElement() {
	r.expectData()
	r.dataRefused = r.size > maxElementSize
}

// onInsert parses the clause that creates a missing collection. That is kept only if the element is stored.
func (r *request) onInsert(insert func(*item) string) {
	r.onCollection(insert)
	if len(r.args) == 0 {
		return
	}
	r.require(r.take("create"))
	created, intoExisting := r.shape(), r.run
	r.run = func() string {
		if r.dataRefused || r.store.get(r.key) != nil {
			return intoExisting()
		}
		if refusal := r.link(created, ""); refusal != "" {
			return refusal
		}
		if reply := insert(created); reply != "STORED" {
			r.store.delete(r.key)
			return reply
		}
		return "CREATED_STORED"
	}
}

func (s *store) insertElement(it *item, at int, e element) {
	it.elements = slices.Insert(it.elements, at, e)
	s.grow(it, len(e.data)+elementOverhead)
}

func (s *store) replaceElement(it *item, at int, e element) {
	growth := len(e.data) - len(it.elements[at].data)
	it.elements[at] = e
	s.grow(it, growth)
}

func (s *store) deleteElements(it *item, places ...int) {
	for _, at := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(places)))) {
		s.grow(it, -len(it.elements[at].data)-elementOverhead)
		it.elements = slices.Delete(it.elements, at, at+1)
	}
}

// remove drops a collection that it empties, if asked to.
func (s *store) remove(it *item, places []int, drop bool) string {
	if len(places) == 0 {
		return noElement
	}
	if s.deleteElements(it, places...); drop && len(it.elements) == 0 {
		s.delete(it.key)
		return "DELETED_DROPPED"
	}
	return "DELETED"
}

// removal parses the last word of a read that deletes what it returns.
func (r *request) removal() string {
	for _, word := range []string{"delete", "drop"} {
		if r.takeLast(word) {
			r.traits |= writes
			return word
		}
	}
	return ""
}

// fetch answers a read. Unless that removes the elements, the reply ends in last.
func (s *store) fetch(it *item, places []int, removal, last string) string {
	if len(places) == 0 {
		return noElement
	}
	reply := fmt.Sprintf("VALUE %d %d\r\n%s", it.flags, len(places), it.show("", places...))
	if removal != "" {
		last = s.remove(it, places, removal == "drop")
	}
	return reply + last
}

func (c *collection) show(lead string, places ...int) string {
	var lines strings.Builder
	for _, at := range places {
		e := c.elements[at]
		lines.WriteString(lead)
		switch {
		case c.family == "mop":
			lines.WriteString(e.name + " ")
		case e.eflag != "":
			fmt.Fprintf(&lines, "%s 0x%X ", c.bkeyAt(at), e.eflag)
		case c.family == "bop":
			fmt.Fprintf(&lines, "%s ", c.bkeyAt(at))
		}
		fmt.Fprintf(&lines, "%d %s\r\n", len(e.data), e.data)
	}
	return lines.String()
}

// between lists the places from one to the other, in either direction, as far as there are elements.
func (c *collection) between(from, to int) (places []int) {
	for at := max(min(from, to), 0); at <= min(max(from, to), len(c.elements)-1); at++ {
		places = append(places, at)
	}
	if from > to {
		slices.Reverse(places)
	}
	return places
}

func (c *collection) all() []int { return c.between(0, len(c.elements)-1) }
