package commands

import (
	"fmt"
	"strings"
)

const namesOfAKind = 12

func (g *Generator) maxCount() string {
	return pick(g, "1", "3", "3", "5", "5", "8", "8", "20", "0", "-1", "60000")
}

// shape returns the attributes of a new collection.
func (g *Generator) shape(overflowAction string) string {
	return join(g.flags(), g.lifetime(), g.maxCount(), pick(g, "", overflowAction, overflowAction), g.maybe(10, "unreadable"))
}

func (g *Generator) createClause(overflowAction string) string {
	if g.oneIn(30) {
		return join("create", g.flags(), g.maybe(2, g.lifetime()))
	}
	return g.maybe(2, "create "+g.shape(overflowAction))
}

func (g *Generator) element() string {
	switch {
	case g.oneIn(400):
		return g.filler(pick(g, 4000, longestElement, longestElement+1))
	case g.oneIn(40):
		return ""
	}
	return g.content()
}

// removal makes some reads delete what they return.
func (g *Generator) removal() string { return g.maybe(6, pick(g, "delete", "drop")) }

func (g *Generator) listOverflow() string { return pick(g, "error", "head_trim", "tail_trim") }

func (g *Generator) index() int { return pick(g, 0, -1, g.random.IntN(7)-3, g.random.IntN(21)-10) }

func (g *Generator) indexes() string {
	return pick(g, fmt.Sprint(g.index()), fmt.Sprint(g.index(), "..", g.index()))
}

func (g *Generator) list() command {
	switch {
	case g.oneIn(15):
		return write("lop create", g.key(listKind), g.shape(g.listOverflow()))
	case g.oneIn(3):
		return read("lop get", g.key(listKind), pick(g, "0..-1", g.indexes()), g.removal())
	}
	return g.listWrite()
}

func (g *Generator) listWrite() command {
	if g.oneIn(6) {
		return write("lop delete", g.key(listKind), g.indexes(), g.maybe(2, "drop"))
	}
	return write("lop insert", g.key(listKind), g.index(), sizeMark, g.createClause(g.listOverflow())).with(g.element())
}

// member keeps sets so small that a count of 1000 takes all. Of more, the server picks at random.
func (g *Generator) member() string {
	if g.oneIn(100) {
		return pick(g, "", "x\r\nEND", strings.Repeat("x", longestElement), strings.Repeat("x", longestElement+1))
	}
	return fmt.Sprint("member", g.random.IntN(namesOfAKind))
}

func (g *Generator) set() command {
	switch {
	case g.oneIn(15):
		return write("sop create", g.key(setKind), g.shape("error"))
	case g.oneIn(4):
		return read("sop get", g.key(setKind), pick(g, 0, 0, 0, 0, 1000, 1001), g.removal())
	}
	if g.oneIn(4) {
		return g.setLookup()
	}
	return g.setWrite()
}

func (g *Generator) setLookup() command {
	return read("sop exist", g.key(setKind), sizeMark).with(g.member())
}

func (g *Generator) setWrite() command {
	if g.oneIn(3) {
		return write("sop delete", g.key(setKind), sizeMark, g.maybe(2, "drop")).with(g.member())
	}
	return write("sop insert", g.key(setKind), sizeMark, g.createClause("error")).with(g.member())
}

func fieldOf(number int) string {
	if number == 0 {
		return strings.Repeat("f", 250)
	}
	return fmt.Sprint("f", number)
}

// fields names none twice, which would make the server write past its list of results.
func (g *Generator) fields(all bool) (counts, data string) {
	if all {
		return "0 0", ""
	}
	names := g.distinct(4, namesOfAKind, fieldOf)
	return join(sizeMark, len(names)), g.nameList(names)
}

func (g *Generator) hashMap() command {
	switch {
	case g.oneIn(15):
		return write("mop create", g.key(mapKind), g.shape("error"))
	case g.oneIn(3):
		counts, data := g.fields(g.oneIn(2))
		return read("mop get", g.key(mapKind), counts, g.removal()).with(data)
	}
	return g.mapWrite()
}

func (g *Generator) mapWrite() command {
	key, field := g.key(mapKind), fieldOf(g.random.IntN(namesOfAKind))
	switch g.random.IntN(6) {
	case 0:
		counts, data := g.fields(g.oneIn(6))
		return write("mop delete", key, counts, g.maybe(2, "drop")).with(data)
	case 1:
		return write("mop update", key, field, sizeMark).with(g.element())
	}
	return write("mop", pick(g, "insert", "insert", "upsert"), key, field, sizeMark, g.createClause("error")).with(g.element())
}
