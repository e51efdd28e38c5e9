package main

import (
	"math/rand/v2"
	"slices"
	"sort"
)

const (
	maxSetGetCount = 1000
	longestField   = 250
)

// chainOf gives the one of 16 hash chains in which the real server keeps an element of a small set or map.
func (c *collection) chainOf(name string) byte {
	// A set hashes the CRLF too.
	hash := either[byte](c.family == "sop", 5^'\r'^'\n', 5)
	for i := range len(name) {
		hash ^= name[i]
	}
	return hash % 16
}

// locate returns an element's place, else the head of its chain, where it would go.
func (c *collection) locate(name string) (at int, found bool) {
	headOf := func(chain byte) int {
		return sort.Search(len(c.elements), func(i int) bool { return c.chainOf(c.elements[i].name) >= chain })
	}
	chain := c.chainOf(name)
	head := headOf(chain)
	i := slices.IndexFunc(c.elements[head:headOf(chain+1)], func(e element) bool { return e.name == name })
	return head + max(i, 0), i >= 0
}

func (c *collection) placesOf(names ...string) (places []int) {
	for _, name := range names {
		if at, found := c.locate(name); found {
			places = append(places, at)
		}
	}
	return places
}

func setInsert(r *request) {
	r.expectElement()
	r.onInsert(func(it *item) string {
		at, found := it.locate(r.data)
		if it.full() || found {
			return either(it.full(), overflowed, "ELEMENT_EXISTS")
		}
		r.store.insertElement(it, at, element{name: r.data, data: r.data})
		return "STORED"
	})
}

func setDelete(r *request) {
	r.expectElement()
	drop := r.take("drop")
	r.end()
	r.onCollection(func(it *item) string { return r.store.remove(it, it.placesOf(r.data), drop) })
}

func setExist(r *request) {
	r.expectElement()
	r.onCollection(func(it *item) string { return either(it.placesOf(r.data) != nil, "EXIST", "NOT_EXIST") })
}

func setGet(r *request) {
	count := r.count()
	if count > maxSetGetCount {
		r.refuse("CLIENT_ERROR invalid: too many count")
	}
	removal := r.removal()
	r.end()
	r.onCollection(func(it *item) string {
		places := it.all()
		if count > 0 && count < len(places) {
			// Enterprise slaves repeat the command, and must pick the same.
			if !enterprise {
				rand.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
			}
			places = places[:count]
		}
		return r.store.fetch(it, places, removal, "END")
	})
}

func (r *request) field() string {
	field := r.next()
	if len(field) > longestField {
		r.refuse("CLIENT_ERROR too long field name")
	}
	return field
}

func mapInsert(r *request) {
	field := r.field()
	r.expectElement()
	r.onInsert(func(it *item) string {
		switch at, found := it.locate(field); {
		case found && r.name == "mop upsert":
			r.store.replaceElement(it, at, element{name: field, data: r.data})
			return "REPLACED"
		case found:
			return "ELEMENT_EXISTS"
		case it.full():
			return overflowed
		default:
			r.store.insertElement(it, at, element{name: field, data: r.data})
			return "STORED"
		}
	})
}

func mapUpdate(r *request) {
	field := r.field()
	r.expectElement()
	r.onCollection(func(it *item) string {
		at, found := it.locate(field)
		if found {
			r.store.replaceElement(it, at, element{name: field, data: r.data})
		}
		return either(found, "UPDATED", noElement)
	})
}

// onFields runs the request on the listed fields. An empty list stands for all.
func (r *request) onFields(run func(it *item, places []int) string) {
	list := r.expectNames(longestField)
	r.limitNames(list, highestMaxCount)
	var fields []string
	r.onCollection(func(it *item) string {
		if list.count == 0 {
			return run(it, it.all())
		}
		return run(it, it.placesOf(fields...))
	})
	onMap := r.run
	r.run = func() string {
		if fields = list.split(r.data, true); fields == nil && list.count > 0 {
			return badChunk
		}
		return onMap()
	}
}

func mapDelete(r *request) {
	drop := r.peek(2) == "drop"
	r.onFields(func(it *item, places []int) string { return r.store.remove(it, places, drop) })
	r.require(drop || len(r.args) == 0)
}

func mapGet(r *request) {
	removal := r.removal()
	r.onFields(func(it *item, places []int) string { return r.store.fetch(it, places, removal, "END") })
	r.end()
}
