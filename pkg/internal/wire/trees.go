package wire

import (
	"bytes"
	"cmp"
	"math"
)

// TreesQuery is what "bop mget" or "bop smget" asks of its trees.
type TreesQuery struct {
	// Condition is the range of bkeys, and the words of a filter.
	Condition     [][]byte
	Offset, Count int
	// Duplicates is "duplicate" or "unique" in the new form of "bop smget", and else nil.
	Duplicates []byte
}

// TreesQuery is for a request for Trees or MergedTrees. It is ok unless the request is refused.
func (r *Request) TreesQuery() (query TreesQuery, ok bool) {
	words := r.Words[4:]
	if last := len(words) - 1; r.Verb == TreeSMGet && isOneOf(words[last], "duplicate", "unique") {
		words, query.Duplicates = words[:last], words[last]
	}
	page, ok := words[1:], true
	if len(page) > 3 {
		page, ok = skipFilter(page)
	}
	query.Condition = words[:len(words)-len(page)]
	if ok && len(page) == 2 {
		query.Offset, ok = count(page[0], math.MaxUint32)
		page = page[1:]
	}
	if !ok || len(page) != 1 {
		return query, false
	}
	query.Count, ok = count(page[0], math.MaxUint32)
	return query, ok && isRange(words[0], isBkey)
}

// Descends reports whether the range runs from a higher bkey to a lower one.
func (q TreesQuery) Descends() bool {
	from, to, both := bytes.Cut(q.Condition[0], []byte(".."))
	return both && CompareBkeys(bytes.ToLower(from), bytes.ToLower(to)) > 0
}

// CompareBkeys orders two bkeys of one kind, and in one case, as the server does.
func CompareBkeys(a, b []byte) int {
	if looksHex(a) {
		return bytes.Compare(a, b)
	}
	first, _ := Unsigned(a, math.MaxUint64)
	second, _ := Unsigned(b, math.MaxUint64)
	return cmp.Compare(first, second)
}
