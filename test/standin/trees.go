package main

import (
	"slices"
	"strings"
)

const bkeyMismatch = "BKEY_MISMATCH"

func (c *collection) bkeyAt(at int) bkey { return bkey{c.bkeyKind, c.elements[at].name} }

func (c *collection) edges() (first, last bkey) { return c.bkeyAt(0), c.bkeyAt(len(c.elements) - 1) }

func (c *collection) search(key bkey) (at int, found bool) {
	return slices.BinarySearchFunc(c.elements, key.bytes, func(e element, name string) int { return strings.Compare(e.name, name) })
}

// within lists the places of a span's elements, in its direction.
func (c *collection) within(s span) []int {
	low, _ := c.search(either(s.descends(), s.to, s.from))
	high, found := c.search(either(s.descends(), s.from, s.to))
	if !found {
		high--
	}
	if low > high {
		return nil
	}
	return c.between(either(s.descends(), high, low), either(s.descends(), low, high))
}

func (c *collection) matching(s span, passes filter) []int {
	return slices.DeleteFunc(c.within(s), func(at int) bool { return !passes(c.elements[at].eflag) })
}

// refuses tells why no element can be looked up by such a bkey, if so.
func (c *collection) refuses(key bkey) string {
	return either(len(c.elements) == 0, noElement, either(key.kind == c.bkeyKind, "", bkeyMismatch))
}

// admits reports whether the tree can take a bkey of this kind.
func (c *collection) admits(key bkey) bool {
	return key.kind == c.bkeyKind || len(c.elements) == 0 && c.maxRange.kind == noBkeys
}

// liesWithin reports whether the tree can take a maxbkeyrange.
func (c *collection) liesWithin(maxRange bkey) bool {
	if maxRange.kind == noBkeys || len(c.elements) == 0 || maxRange == c.maxRange {
		return true
	}
	return maxRange.kind == c.bkeyKind && maxRange.spannedBy(c.edges())
}

func (c *collection) trimsLargest() bool { return strings.HasPrefix(c.overflowAction, "largest") }

// noteTrim marks the tree as having lost elements at its end, or clears the mark. Silent trims do neither.
func (c *collection) noteTrim(trimmed bool) {
	c.trimmed = trimmed && !strings.Contains(c.overflowAction, "silent")
}

// plant adds an element that the tree lacks. If another has to make room, pushedOut is the reply that shows it.
func (s *store) plant(it *item, key bkey, e element) (refusal, pushedOut string) {
	at, _ := it.search(key)
	count, full := len(it.elements), it.full()
	atTrimmedEnd := at == either(it.trimsLargest(), count, 0)
	tooWide := false
	if count > 0 && it.maxRange.kind != noBkeys {
		first, last := it.edges()
		tooWide = at == 0 && !it.maxRange.spannedBy(key, last) || at == count && !it.maxRange.spannedBy(first, key)
	}
	switch {
	case tooWide && (atTrimmedEnd || it.overflowAction == "error"):
		return outOfRange, ""
	case tooWide || !full:
	case it.overflowAction == "error":
		return overflowed, ""
	case atTrimmedEnd:
		it.noteTrim(true)
		return outOfRange, ""
	}
	it.bkeyKind, e.name = key.kind, key.bytes
	s.insertElement(it, at, e)
	edge := either(it.trimsLargest(), count, 0)
	if tooWide {
		s.deleteElements(it, it.within(span{it.bkeyAt(edge), it.maxRange.beyond(key, either[int64](it.trimsLargest(), 1, -1))})...)
		it.noteTrim(false)
	} else if full {
		pushedOut = s.fetch(it, []int{edge}, "", "TRIMMED")
		s.deleteElements(it, edge)
		it.noteTrim(true)
	}
	return "", pushedOut
}

// startsInTrimmed reports whether a span begins where the tree has lost elements.
func (c *collection) startsInTrimmed(s span) bool {
	first, last := c.edges()
	return c.trimmed && either(c.trimsLargest(), s.from.bytes > last.bytes, s.from.bytes < first.bytes)
}

// runsIntoTrimmed reports whether a walk along a span gets there. It misses that a span ends at its very first element.
func (c *collection) runsIntoTrimmed(s span) bool {
	if !c.trimmed || s.descends() == c.trimsLargest() {
		return false
	}
	places, edge := c.within(s), either(s.descends(), 0, len(c.elements)-1)
	return slices.Contains(places, edge) && (len(places) == 1 || c.bkeyAt(edge) != s.to)
}
