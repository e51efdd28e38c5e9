package scatter

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// mark is a place in a tree: an element, or where the tree is trimmed.
type mark struct{ key, bkey, text []byte }

// sortedRead gathers the replies to the parts of a "bop smget".
type sortedRead struct {
	wire.TreesQuery
	direction int
	elements  []mark
	missed    byKey
	trims     []mark
}

func appendSorted(to []byte, request *wire.Request, data []byte, parts []partReply) []byte {
	s := sortedRead{direction: 1, missed: byKey{}}
	if s.TreesQuery, _ = request.TreesQuery(); s.Descends() {
		s.direction = -1
	}
	for _, part := range parts {
		s.add(part)
	}
	page := s.page()
	missed, missedCount := s.missed.appendInOrder(nil, request, data)
	ending := "END"
	if len(slices.CompactFunc(slices.Clone(page), sameBkey)) < len(page) {
		ending = "DUPLICATED"
	}

	if s.isOldForm() {
		to = fmt.Appendf(appendMarks(to, "VALUE", page), "MISSED_KEYS %d\r\n%s", missedCount, missed)
		if len(s.trims) > 0 && len(page) < s.Count {
			ending = map[string]string{"END": "TRIMMED", "DUPLICATED": "DUPLICATED_TRIMMED"}[ending]
		}
		return append(to, ending+lineBreak...)
	}
	if len(page) == s.Count {
		// What a tree has lost behind a full page does not matter.
		s.trims = slices.DeleteFunc(s.trims, func(trim mark) bool { return s.byBkey(trim, page[len(page)-1]) >= 0 })
	}
	to = fmt.Appendf(appendMarks(to, "ELEMENTS", page), "MISSED_KEYS %d\r\n%s", missedCount, missed)
	return append(appendMarks(to, "TRIMMED_KEYS", s.trims), ending+lineBreak...)
}

func (s *sortedRead) isOldForm() bool { return s.Duplicates == nil }

func (s *sortedRead) add(part partReply) {
	before := len(s.elements)
	for _, section := range part.sections {
		for _, text := range section.entries {
			line := withoutLineBreak(text)
			switch key := wire.Word(line, 0); string(wire.Word(section.header, 0)) {
			case "MISSED_KEYS":
				s.missed.add(key, text)
			case "TRIMMED_KEYS":
				s.trims = append(s.trims, mark{key, wire.Word(line, 1), text})
			default:
				s.elements = append(s.elements, mark{key, wire.Word(line, 2), text})
			}
		}
	}
	if part.trimmed && len(s.elements) > before {
		s.trims = append(s.trims, s.elements[len(s.elements)-1])
	}
}

// page sorts what has been gathered, and returns the elements that were asked for.
func (s *sortedRead) page() []mark {
	slices.SortFunc(s.elements, s.byBkeyAndKey)
	slices.SortFunc(s.trims, s.byBkeyAndKey)
	elements := s.elements
	switch {
	case string(s.Duplicates) == "unique":
		elements = slices.CompactFunc(elements, sameBkey)
	case s.isOldForm() && len(s.trims) > 0:
		elements = slices.DeleteFunc(elements, func(element mark) bool { return s.byBkey(element, s.trims[0]) > 0 })
	}
	elements = elements[min(s.Offset, len(elements)):]
	return elements[:min(s.Count, len(elements))]
}

func sameBkey(a, b mark) bool { return bytes.Equal(a.bkey, b.bkey) }

func (s *sortedRead) byBkey(a, b mark) int { return s.direction * wire.CompareBkeys(a.bkey, b.bkey) }

func (s *sortedRead) byBkeyAndKey(a, b mark) int {
	return cmp.Or(s.byBkey(a, b), s.direction*bytes.Compare(a.key, b.key))
}

func appendMarks(to []byte, title string, marks []mark) []byte {
	to = fmt.Appendf(to, "%s %d\r\n", title, len(marks))
	for _, m := range marks {
		to = append(to, m.text...)
	}
	return to
}
