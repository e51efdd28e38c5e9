package commands

import (
	"fmt"
	"strings"
)

// A key's name begins with the letter of the type that it mostly has.
const (
	valueKind, listKind, setKind, mapKind, treeKind = "v", "l", "s", "m", "t"
	keysOfAKind                                     = 8
)

func keyOf(kind string, number int) string {
	return fmt.Sprint([]string{"a:", "", "b:", "a:deep:"}[number%4], kind, number)
}

func (g *Generator) anyKind() string { return pick(g, valueKind, listKind, setKind, mapKind, treeKind) }

func (g *Generator) shortKey(kind string) string {
	if g.oneIn(60) {
		kind = g.anyKind()
	}
	return keyOf(kind, g.random.IntN(keysOfAKind))
}

func (g *Generator) key(kind string) string {
	if g.oneIn(300) {
		return "a:" + strings.Repeat(kind, pick(g, 250, 251, 4000, longestKey)-2)
	}
	if g.oneIn(300) {
		return pick(g, "bad!:", "-bad:", ":", "키") + kind
	}
	return g.shortKey(kind)
}

// distinct returns one to most of the names, none twice.
func (g *Generator) distinct(most, among int, name func(int) string) (names []string) {
	for _, number := range g.random.Perm(among)[:1+g.random.IntN(most)] {
		names = append(names, name(number))
	}
	return names
}

// nameList separates by commas now and then, as old clients do.
func (g *Generator) nameList(names []string) string {
	return strings.Join(names, pick(g, " ", " ", " ", ","))
}

func (g *Generator) flags() uint32 { return pick[uint32](g, 0, 0, 1, 7, 1<<32-1) }

// lifetime has no end during a test, or has ended long ago.
func (g *Generator) lifetime() string {
	if g.oneIn(30) {
		return pick(g, "-2", "1000000000", "-1")
	}
	return pick(g, "0", "0", "0", "864000", "4000000000")
}

// text begins with a letter, so that no counter grows by it. Some of it looks like the protocol.
func (g *Generator) text() string {
	if g.oneIn(8) {
		return pick(g, "END", "STORED", "SWITCHOVER", "x\r\nEND\r\ny", "x\r\nVALUE v1 0 1\r\ny", "x\r\nget v1", "x\ny", "x\r", "x noreply", "x\x80\xff\x01")
	}
	return fmt.Sprint("x", g.random.Uint64()>>g.random.IntN(64), strings.Repeat("y", pick(g, 0, 0, 0, 10, 200)))
}

// content keeps numbers below 2^63 and is never blank: the server reads past the end of such a value when it counts.
func (g *Generator) content() string {
	switch {
	case g.oneIn(20):
		return pick(g, "-5", "+5", "007", " 12", "12 x", "12x", "99999999999999999999999")
	case g.oneIn(2):
		return fmt.Sprint(g.random.IntN(1000))
	}
	return g.text()
}

// filler differs along its length, so that a piece out of place shows.
func (g *Generator) filler(size int) string {
	var filler strings.Builder
	for filler.Len() < size {
		fmt.Fprintf(&filler, "x%d%s\r\nEND\r\n", g.random.Uint32(), strings.Repeat("z", 1000))
	}
	return filler.String()[:size]
}
