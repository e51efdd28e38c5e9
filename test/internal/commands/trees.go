package commands

import (
	"fmt"
	"strings"
)

const (
	// More than one node of a tree holds.
	bkeysOfAKind = 48
	// The trees from this number on mostly have hexadecimal bkeys.
	firstHexTree = 6
)

func (g *Generator) treeOverflow() string {
	return pick(g, "error", "smallest_trim", "largest_trim", "largest_trim", "smallest_silent_trim", "largest_silent_trim")
}

func (g *Generator) treeKey() (key string, hex bool) {
	key = g.key(treeKind)
	last := int(key[len(key)-1] - '0')
	return key, (last >= firstHexTree && last < keysOfAKind) != g.oneIn(100)
}

func (g *Generator) bkey(hex bool) string {
	number := g.random.IntN(pick(g, 10, bkeysOfAKind))
	switch {
	case hex:
		return fmt.Sprintf(pick(g, "0x%02X", "0x%02x"), number) + g.maybe(8, pick(g, "00", "80", strings.Repeat("FF", 30)))
	case g.oneIn(200):
		return largestUnsigned
	}
	return fmt.Sprint(number)
}

func (g *Generator) bkeys(hex bool) string {
	low, high := "0", largestUnsigned
	if hex {
		low, high = "0x00", "0xFF"
	}
	return pick(g, g.bkey(hex), g.bkey(hex)+".."+g.bkey(hex), g.bkey(hex)+".."+g.bkey(hex), low+".."+high, high+".."+low)
}

func (g *Generator) hexBytes(count int) string {
	bytes := make([]byte, count)
	for i := range bytes {
		bytes[i] = pick[byte](g, 0, 1, 3, 0xf0)
	}
	return fmt.Sprintf("%#x", bytes)
}

func (g *Generator) eflag() string { return g.hexBytes(pick(g, 1, 2, 2, 3, 31)) }

func (g *Generator) bitwise(width int) string { return join(pick(g, "&", "|", "^"), g.hexBytes(width)) }

func (g *Generator) filter() string {
	if !g.oneIn(4) {
		return ""
	}
	width, comparison := pick(g, 1, 1, 2), pick(g, "EQ", "NE", "LT", "LE", "GT", "GE")
	values := g.hexBytes(width)
	if comparison == "EQ" || comparison == "NE" {
		values += g.maybe(2, ","+g.hexBytes(width)+","+g.hexBytes(width))
	}
	return join(pick(g, 0, 0, 1), g.maybe(3, g.bitwise(width)), comparison, values)
}

func (g *Generator) page() string {
	return join(g.maybe(3, pick(g, "0", "1", "2", "6")), pick(g, 1, 2, 5, 10, 50))
}

func (g *Generator) tree() command {
	switch {
	case g.oneIn(25):
		return write("bop create", g.key(treeKind), g.shape(g.treeOverflow()))
	case g.oneIn(12):
		return read(g.treeInsert().line, "getrim").with(g.element())
	case g.oneIn(8):
		return g.manyTrees()
	case g.oneIn(2):
		return g.treeRead()
	}
	return g.treeWrite()
}

func (g *Generator) treeInsert() command {
	key, hex := g.treeKey()
	return write("bop", pick(g, "insert", "insert", "upsert"), key, g.bkey(hex), g.maybe(2, g.eflag()), sizeMark, g.createClause(g.treeOverflow()))
}

func (g *Generator) treeWrite() command {
	key, hex := g.treeKey()
	switch g.random.IntN(12) {
	case 0:
		return write("bop delete", key, g.bkeys(hex), g.filter(), pick(g, "", "0", "1", "1", "2"), g.maybe(2, "drop"))
	case 1, 2:
		change := pick(g, "", "0", g.eflag(), join(pick(g, 0, 1), g.bitwise(pick(g, 1, 2))))
		return write("bop update", key, g.bkey(hex), change, pick(g, sizeMark, "-1")).with(g.element())
	case 3, 4:
		initial := join(g.random.IntN(100), g.maybe(2, g.eflag()))
		return write("bop", pick(g, "incr", "decr"), key, g.bkey(hex), pick(g, 1, 7, 900), g.maybe(2, initial))
	}
	return g.treeInsert().with(g.element())
}

func (g *Generator) treeRead() command {
	key, hex := g.treeKey()
	order := pick(g, "asc", "desc")
	switch g.random.IntN(8) {
	case 0:
		return read("bop count", key, g.bkeys(hex), g.filter())
	case 1:
		return read("bop position", key, g.bkey(hex), order)
	case 2:
		return read("bop pwg", key, g.bkey(hex), order, pick(g, "", "0", "1", "3", "100", "101"))
	case 3:
		return read("bop gbp", key, order, pick(g, "0", "2", "0..2147483646", fmt.Sprint(g.random.IntN(8), "..", g.random.IntN(8))))
	}
	return read("bop get", key, g.bkeys(hex), g.filter(), g.maybe(2, g.page()), g.maybe(2, g.removal()))
}

func (g *Generator) manyTrees() command {
	first, among, hex := 0, firstHexTree, g.oneIn(6)
	if hex {
		first, among = firstHexTree, keysOfAKind-firstHexTree
	}
	keys := g.distinct(among, among, func(number int) string { return keyOf(treeKind, first+number) })
	if g.oneIn(10) {
		keys = append(keys, pick(g, "absent", keyOf(listKind, 0)))
	}
	name, mode, page := "smget", pick(g, "", "duplicate", "unique"), g.page()
	if g.oneIn(3) {
		name, mode = "mget", ""
	}
	if g.oneIn(40) {
		page = pick(g, "0", "51", "2000", "2001")
	}
	return read("bop", name, sizeMark, len(keys), g.bkeys(hex), g.filter(), page, mode).with(g.nameList(keys))
}
