package commands

import "strings"

func (g *Generator) value() command {
	switch {
	case g.oneIn(300):
		return g.largeValue()
	case g.oneIn(50):
		// Nothing counts on this key.
		return pick(g, command{line: "set empty 0 0 " + sizeMark, intact: true}, read("get empty"))
	}
	return pick(g, g.store, g.store, g.store, g.attach, g.arithmetic, g.arithmetic, g.get, g.get, g.get, g.multiGet, g.remove)()
}

func (g *Generator) store() command {
	name, token := pick(g, "set", "set", "set", "add", "replace", "cas"), ""
	if name == "cas" {
		token = pick(g, "0", largestUnsigned)
	}
	return write(name, g.key(valueKind), g.flags(), g.lifetime(), sizeMark, token).with(g.content())
}

func (g *Generator) attach() command {
	return write(pick(g, "append", "prepend"), g.key(valueKind), g.flags(), g.lifetime(), sizeMark).with(g.text())
}

func (g *Generator) largeValue() command {
	key := pick(g, "b:large", "large")
	if g.oneIn(3) {
		return read(pick(g, "get", "gets"), g.shortKey(valueKind), key, g.shortKey(valueKind))
	}
	size := pick(g, 40<<10, 64<<10, 100_000, 600_000, 1<<20-200, 1<<20, 1_200_000) + g.random.IntN(3)
	c := write(pick(g, "set", "set", "set", "add", "replace", "append", "prepend"), key, g.flags(), 0, sizeMark).with(g.filler(size))
	c.intact = true
	return c
}

func (g *Generator) arithmetic() command {
	return write(pick(g, "incr", "decr"), g.key(valueKind), pick(g, 0, 1, 7, 900, 1<<40), g.maybe(3, join(g.flags(), g.lifetime(), g.random.IntN(100))))
}

func (g *Generator) valueKeys() []string {
	keys, more := []string{g.key(valueKind)}, pick(g, 0, 0, 0, 1, 2, 5)
	if g.oneIn(30) {
		more = pick(g, 26, 27, 28, 29, 60, 200)
	}
	for range more {
		keys = append(keys, g.shortKey(valueKind))
	}
	return keys
}

func (g *Generator) get() command {
	keys := strings.Join(g.valueKeys(), " ")
	switch {
	case g.oneIn(1000):
		return command{line: join("get", keys, strings.Repeat("absent ", 5000), keys), intact: true}
	case g.oneIn(8):
		return read(pick(g, "gat", "gats"), g.lifetime(), keys)
	}
	return read(pick(g, "get", "get", "gets"), keys)
}

func (g *Generator) multiGet() command {
	keys := g.valueKeys()
	return read(pick(g, "mget", "mgets"), sizeMark, len(keys)).with(strings.Join(keys, " "))
}

func (g *Generator) remove() command {
	return write("delete", g.key(g.anyKind()), g.maybe(10, "0"))
}

func (g *Generator) attributes() command {
	key := g.key(pick(g, g.anyKind(), g.anyKind(), treeKind))
	switch g.random.IntN(8) {
	case 0:
		return write("touch", key, g.lifetime())
	case 1, 2, 3:
		return read("setattr", key, g.setting(), g.maybe(4, g.setting()))
	case 4:
		// On other types than trees minbkey and maxbkey show stray memory, unless a name that those lack goes with them.
		names := []string{"type", "flags", "expiretime", "count", "maxcount", "overflowaction", "readable", "trimmed maxbkeyrange minbkey maxbkey", "colour"}
		return read("getattr", key, pick(g, names...), g.maybe(2, pick(g, names...)))
	}
	return read("getattr", key)
}

func (g *Generator) setting() string {
	return pick(g,
		"expiretime="+g.lifetime(), "readable=on", "readable=on", "readable=on", pick(g, "readable=off", "colour=red", "flags=1"),
		"maxcount="+g.maxCount(), "overflowaction="+pick(g, g.treeOverflow(), g.treeOverflow(), "head_trim", "tail_trim"),
		"maxbkeyrange="+pick(g, "0", "0", "10", "30", "0x10", "0x2000"))
}
