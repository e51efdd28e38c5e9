package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxTreesOfMultiGet, maxElementsOfMultiGet = 200, 50
	maxTreesOfMerge, maxElementsOfMerge       = 10000, 2000
)

// onTrees parses a query of the trees that the data lists.
func (r *request) onTrees(mostTrees int, tooMany func(query) bool, run func(keys []string, q query) string) {
	list := r.expectNames(longestKey)
	r.require(list.count > 0)
	q := query{span: r.span(), passes: r.filter(1)}
	r.page(&q)
	if r.limitNames(list, mostTrees); q.count == 0 || tooMany(q) {
		r.refuse(badValue)
	}
	r.run = func() string {
		if keys := list.split(r.data, true); keys != nil {
			return run(keys, q)
		}
		return badChunk
	}
}

func treeMultiGet(r *request) {
	r.onTrees(maxTreesOfMultiGet, func(q query) bool { return q.count > maxElementsOfMultiGet }, func(keys []string, q query) string {
		var reply strings.Builder
		for _, key := range keys {
			it, refusal := r.find(key, true)
			var places []int
			var trimmed bool
			if refusal == "" {
				places, trimmed, refusal = it.answer(q)
			}
			if refusal != "" {
				fmt.Fprintf(&reply, "VALUE %s %s\r\n", key, refusal)
				continue
			}
			fmt.Fprintf(&reply, "VALUE %s %s %d %d\r\n%s", key, either(trimmed, "TRIMMED", "OK"), it.flags, len(places), it.show("ELEMENT ", places...))
		}
		return reply.String() + "END"
	})
}

// hit is an element of one of several trees.
type hit struct {
	*item
	at int
}

func (h hit) bkey() bkey { return h.bkeyAt(h.at) }

// merge is the work of one "smget". The old form of that command has no mode.
type merge struct {
	query
	mode   string
	hits   []hit
	missed []string
	// cutShort holds the last element of each tree that has lost what would come next. The old form takes the last hit.
	cutShort []hit
}

func treeMergeGet(r *request) {
	var mode string
	if r.takeLast("duplicate") || r.takeLast("unique") {
		mode = r.words[len(r.words)-1]
	}
	r.onTrees(maxTreesOfMerge, func(q query) bool { return q.offset+q.count > maxElementsOfMerge }, func(keys []string, q query) string {
		m := &merge{query: q, mode: mode}
		for _, key := range keys {
			it, refusal := r.find(key, true)
			if refusal == "" {
				refusal = m.add(it)
			}
			switch {
			case refusal == typeMismatch || refusal == bkeyMismatch || refusal == outOfRange && mode == "":
				return refusal
			case refusal != "":
				m.missed = append(m.missed, key+either(mode == "", "", " "+refusal)+crlf)
			}
		}
		return m.reply()
	})
}

func (m *merge) add(it *item) (refusal string) {
	switch {
	case len(it.elements) == 0:
		return ""
	case it.bkeyKind != m.from.kind:
		return bkeyMismatch
	case it.startsInTrimmed(m.span):
		return outOfRange
	}
	places := it.matching(m.span, m.passes)
	for _, at := range places {
		m.hits = append(m.hits, hit{it, at})
	}
	switch {
	case !it.runsIntoTrimmed(m.span):
	case m.mode != "":
		m.cutShort = append(m.cutShort, hit{it, either(m.descends(), 0, len(it.elements)-1)})
	case len(places) == 0:
		return outOfRange
	default:
		m.cutShort = append(m.cutShort, m.hits[len(m.hits)-1])
	}
	return ""
}

func (m *merge) byBkey(a, b hit) int {
	return either(m.descends(), -1, 1) * cmp.Compare(a.bkey().bytes, b.bkey().bytes)
}

func (m *merge) byBkeyAndKey(a, b hit) int {
	return cmp.Or(m.byBkey(a, b), either(m.descends(), -1, 1)*cmp.Compare(a.key, b.key))
}

func (m *merge) reply() string {
	slices.SortFunc(m.hits, m.byBkeyAndKey)
	slices.SortFunc(m.cutShort, m.byBkeyAndKey)
	sameBkey := func(a, b hit) bool { return m.byBkey(a, b) == 0 }
	switch {
	case len(slices.Compact(slices.Clone(m.hits))) < len(m.hits):
		// A key was listed twice.
		return badChunk
	case m.mode == "unique":
		m.hits = slices.CompactFunc(m.hits, sameBkey)
	case m.mode == "" && len(m.cutShort) > 0:
		m.hits = slices.DeleteFunc(m.hits, func(h hit) bool { return m.byBkey(h, m.cutShort[0]) > 0 })
	}
	page := pageOf(m.query, m.hits)
	if len(page) == m.count {
		m.cutShort = slices.DeleteFunc(m.cutShort, func(h hit) bool { return m.mode == "" || m.byBkey(h, page[m.count-1]) >= 0 })
	}
	duplicated := len(slices.CompactFunc(slices.Clone(page), sameBkey)) < len(page)

	var reply strings.Builder
	fmt.Fprintf(&reply, "%s %d\r\n", either(m.mode == "", "VALUE", "ELEMENTS"), len(page))
	for _, h := range page {
		reply.WriteString(h.show(fmt.Sprintf("%s %d ", h.key, h.flags), h.at))
	}
	fmt.Fprintf(&reply, "MISSED_KEYS %d\r\n%s", len(m.missed), strings.Join(m.missed, ""))
	if m.mode != "" {
		fmt.Fprintf(&reply, "TRIMMED_KEYS %d\r\n", len(m.cutShort))
		for _, h := range m.cutShort {
			fmt.Fprintf(&reply, "%s %s\r\n", h.key, h.bkey())
		}
	} else if len(m.cutShort) > 0 {
		return reply.String() + either(duplicated, "DUPLICATED_TRIMMED", "TRIMMED")
	}
	return reply.String() + either(duplicated, "DUPLICATED", "END")
}
