package commands

import "strings"

// padding feeds a server that waits for a few bytes more than a command has.
var padding = strings.Repeat("#", 40) + crlf

// damage moves no word to another's place, and junk holds no small number but 0. So nothing turns into a short
// lifetime, a CAS value that matches, a random pick or a length beyond the padding.
func (g *Generator) damage(c command) string {
	if c.hasData() && g.oneIn(3) {
		return g.damageData(c)
	}
	words, lineEnd, separator := c.words(len(c.data)), crlf, " "
	switch g.random.IntN(10) {
	case 0, 1:
		words = words[:1+g.random.IntN(len(words)-1)]
	case 2:
		words = append(words, pick(g, "noreply", "pipe", g.junk()))
	case 3:
		lineEnd = pick(g, "\n", " \r\n", "\r\r\n")
	case 4:
		separator, words[0] = "  ", g.maybe(2, " ")+words[0]
	case 5:
		return g.nonsense()
	default:
		words[g.random.IntN(len(words))] = g.junk()
		if len(c.line) < 1000 && g.oneIn(40) {
			words[min(1+g.random.IntN(3), len(words)-1)] = strings.Repeat("k", pick(g, 251, longestKey+1))
		}
	}
	text := strings.Join(words, separator) + lineEnd + c.body()
	if strings.HasPrefix(c.line, "bop update") {
		// Cut short, it takes the offset of its eflag for a length.
		text += padding
	}
	return text
}

func (g *Generator) junk() string {
	return pick(g, "abc", "-1", "+0", "-0", "0\tx", "1.5", "4294967296", "99999999999999999999999", "0x", "0x1", "0xZZ", "..", "0..", "noreply", "pipe", "drop")
}

func (g *Generator) damageData(c command) string {
	size := len(c.data)
	line := func(size int) string { return strings.Join(c.words(size), " ") + crlf }
	switch g.random.IntN(5) {
	case 0:
		return line(g.random.IntN(max(size, 1))) + c.body()
	case 1:
		return line(size+1+g.random.IntN(20)) + c.body() + padding
	case 2:
		return line(size) + c.data + "\n" + padding
	case 3:
		// In a list of names this changes their number.
		c.data = pick(g, "x "+c.data, "x"+c.data+" ", "x  "+c.data)
		return c.String()
	}
	return line(size) + c.data + pick(g, "##", "\n\r", "\r#") + crlf
}

func (g *Generator) nonsense() string {
	key := g.shortKey(g.anyKind())
	return pick(g,
		"", " ", "\n", "bogus", "GET "+key, "gett "+key, "noreply", "pipe", "lop", "bop frob "+key+" 1 2", "get\t"+key,
		"delete "+key+" 5", "delete "+key+" noreply 0", "flush_all abc", "flush_all -1", "flush_all 0 0 0", "flush_prefix",
		"flush_prefix "+strings.Repeat("p", 251), "bop incr "+key+" 1 0", "mget 3 9\r\na b", "mop get "+key+" 3 9\r\na b",
		"mop delete "+key+" 3 9"+pick(g, "", " noreply", " pipe")+"\r\na b",
		"bogus"+strings.Repeat(" "+key, 26+g.random.IntN(5)),
	) + crlf
}
