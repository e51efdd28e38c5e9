package main

import (
	"cmp"
	"fmt"
	"slices"
)

const maxNeighbours = 100

// query selects elements of a tree. A count of 0 takes all.
type query struct {
	span
	passes        filter
	offset, count int
}

func pageOf[T any](q query, all []T) []T {
	rest := all[min(q.offset, len(all)):]
	return rest[:min(cmp.Or(q.count, len(rest)), len(rest))]
}

// page parses the rest of the line as a count, or an offset and a count.
func (r *request) page(q *query) {
	if len(r.args) > 1 {
		q.offset = r.count()
	}
	q.count = r.count()
	r.end()
}

// answer also reports whether elements that were trimmed away might have been part of the result.
func (c *collection) answer(q query) (places []int, trimmed bool, refusal string) {
	if refusal = either(q.offset >= len(c.elements), noElement, c.refuses(q.from)); refusal != "" {
		return nil, false, refusal
	}
	places = pageOf(q, c.matching(q.span, q.passes))
	walksToEnd := q.from != q.to && (q.count == 0 || len(places) < q.count)
	trimmed = c.startsInTrimmed(q.span) || walksToEnd && c.runsIntoTrimmed(q.span)
	if len(places) == 0 {
		refusal = either(trimmed, outOfRange, noElement)
	}
	return places, trimmed, refusal
}

func treeGet(r *request) {
	q := query{span: r.span(), passes: r.filter(0)}
	removal := r.removal()
	if len(r.args) > 0 {
		r.page(&q)
	}
	r.onCollection(func(it *item) string {
		places, trimmed, refusal := it.answer(q)
		if refusal != "" {
			return refusal
		}
		return r.store.fetch(it, places, removal, either(trimmed, "TRIMMED", "END"))
	})
}

func treeCount(r *request) {
	s, passes := r.span(), r.filter(0)
	r.end()
	r.onCollection(func(it *item) string {
		if it.bkeyKind != noBkeys && it.bkeyKind != s.from.kind {
			return bkeyMismatch
		}
		return fmt.Sprint("COUNT=", len(it.matching(s, passes)))
	})
}

// order parses "asc" or "desc". Its result turns a position into a place, and back.
func (r *request) order() func(it *item, position int) int {
	descending := r.take("desc")
	r.require(descending || r.take("asc"))
	return func(it *item, position int) int { return either(descending, len(it.elements)-1-position, position) }
}

// treePosition also serves "pwg", which returns the element with its neighbours.
func treePosition(r *request) {
	key, turn, neighbours := r.bkey(r.next()), r.order(), 0
	if len(r.args) > 0 {
		if neighbours = r.count(); neighbours > maxNeighbours {
			r.refuse("CLIENT_ERROR too large count value")
		}
	}
	r.onCollection(func(it *item) string {
		at, found := it.search(key)
		if refusal := it.refuses(key); refusal != "" || !found {
			return cmp.Or(refusal, noElement)
		}
		position := turn(it, at)
		if r.name == "bop position" {
			return fmt.Sprint("POSITION=", position)
		}
		places := it.between(turn(it, position-neighbours), turn(it, position+neighbours))
		return fmt.Sprintf("VALUE %d %d %d %d\r\n%sEND", position, it.flags, len(places), slices.Index(places, at), it.show("", places...))
	})
}

func treeGetByPosition(r *request) {
	turn := r.order()
	fromText, toText := r.bounds()
	from, to := int(r.unsigned(fromText, 32)), int(r.unsigned(toText, 32))
	r.onCollection(func(it *item) string {
		return r.store.fetch(it, it.between(turn(it, from), turn(it, to)), "", "END")
	})
}
