// Package commands makes seeded streams of the ARCUS text protocol for differential tests. Two empty servers of one
// version give a stream the same replies, apart from what Mask hides, if they evict nothing: -m 256 is enough.
package commands

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	crlf            = "\r\n"
	longestPipe     = 500
	longestKey      = 16000
	longestElement  = 16<<10 - 2
	largestUnsigned = "18446744073709551615"
)

// Generator makes one stream.
type Generator struct {
	// WellFormed leaves out malformed commands and broken pipes. Commands past a limit, such as the item size, stay in.
	WellFormed bool

	random *rand.Rand
	count  int
}

// New returns the generator of a seed's stream.
func New(seed uint64) *Generator {
	return &Generator{random: rand.New(rand.NewPCG(seed, 0))}
}

// Count returns how many commands have been made. Each command of a pipe counts.
func (g *Generator) Count() int { return g.count }

// Next returns a command with its data, or a whole pipe. It never leaves a server waiting for data.
func (g *Generator) Next() []byte {
	switch {
	case g.oneIn(2000):
		return []byte(g.flush())
	case g.oneIn(25):
		return []byte(g.pipe())
	}
	return []byte(g.single())
}

// Batch returns the next units, joined, that hold at least so many commands.
func (g *Generator) Batch(commands int) (batch []byte) {
	for end := g.count + commands; g.count < end; {
		batch = append(batch, g.Next()...)
	}
	return batch
}

// BatchWithoutFlushes is Batch for commands that touch only their own keys.
func (g *Generator) BatchWithoutFlushes(commands int) (batch []byte) {
	for end := g.count + commands; g.count < end; {
		if unit := g.Next(); !bytes.Contains(unit, []byte("flush_")) {
			batch = append(batch, unit...)
		}
	}
	return batch
}

// command is a line in which sizeMark stands for the length of the data.
type command struct {
	line, data string
	// mayBeSilent commands take "noreply".
	mayBeSilent bool
	// intact commands are never damaged. Large data would become a line so long that the server hangs up.
	intact bool
}

const sizeMark = "<size>"

func read(words ...any) command { return command{line: join(words...)} }

func write(words ...any) command { return command{line: join(words...), mayBeSilent: true} }

func (c command) with(data string) command {
	c.data = data
	return c
}

func (c command) ending(word string) command {
	c.line += " " + word
	return c
}

func (c command) hasData() bool { return strings.Contains(c.line, sizeMark) }

func (c command) words(size int) []string {
	return strings.Fields(strings.Replace(c.line, sizeMark, fmt.Sprint(size), 1))
}

func (c command) body() string {
	if c.hasData() {
		return c.data + crlf
	}
	return ""
}

func (c command) String() string { return strings.Join(c.words(len(c.data)), " ") + crlf + c.body() }

// join leaves extra spaces for empty words, which command.words drops.
func join(words ...any) string { return strings.TrimSuffix(fmt.Sprintln(words...), "\n") }

func (g *Generator) single() string {
	c := pick(g, g.value, g.value, g.value, g.attributes, g.list, g.set, g.hashMap, g.tree, g.tree, g.tree, g.tree)()
	if c.mayBeSilent && g.oneIn(8) {
		c = c.ending("noreply")
	}
	return g.render(c, g.oneIn(12))
}

func (g *Generator) render(c command, damaged bool) string {
	g.count++
	if damaged && !g.WellFormed && !c.intact {
		return g.damage(c)
	}
	return c.String()
}

func (g *Generator) pipe() string {
	length := 2 + g.random.IntN(10)
	if g.oneIn(100) {
		length = longestPipe + pick(g, -1, 0, 1, 2, 20)
	}
	next := pick(g, g.listWrite, g.setWrite, g.setLookup, g.mapWrite, g.treeWrite, g.treeWrite)
	broken, interrupted := g.random.IntN(5*length), g.random.IntN(8*length)
	var pipe strings.Builder
	for i := range length {
		if i == interrupted && !g.WellFormed {
			pipe.WriteString(g.single())
		}
		c := next()
		if i < length-1 {
			c = c.ending("pipe")
		}
		pipe.WriteString(g.render(c, i == broken))
	}
	return pipe.String()
}

// flush first stores a key of the prefix: whether one that has only dead keys is still found depends on the time.
func (g *Generator) flush() string {
	prefix := pick(g, "a", "b")
	line := pick(g, "flush_all", "flush_prefix "+prefix, "flush_prefix <null>", "flush_prefix unused")
	return g.render(write("set", prefix+":flushed 0 0", sizeMark).with("x"), false) +
		g.render(write(line, g.maybe(4, "0"), g.maybe(4, "noreply")), false)
}

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

// maybe returns the word one time in n.
func (g *Generator) maybe(n int, word string) string {
	if g.oneIn(n) {
		return word
	}
	return ""
}

func pick[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }
