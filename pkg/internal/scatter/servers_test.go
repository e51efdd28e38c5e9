//go:build integration

package scatter_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/scatter"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
	"github.com/arcus-operator/arcus-operator/pkg/process"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const owners, seeds, readsPerSeed = 3, 40, 300

type server struct {
	t    *testing.T
	conn net.Conn
}

func startServer(t *testing.T, command []string) server {
	port := rig.Port(t)
	running, err := process.Start(slices.Concat(command, []string{"-l", "127.0.0.1", "-p", strconv.Itoa(port)}), nil, io.Discard)
	require.NoError(t, err)
	t.Cleanup(running.Kill)
	rig.ConnectArcus(t, port)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", rig.Loopback(port))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return server{t, conn}
}

func (s server) ask(request []byte, shape wire.Shape) (reply []byte) {
	require.NoError(s.t, s.conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err := s.conn.Write(request)
	require.NoError(s.t, err)
	for wholeReply(shape, reply) == nil {
		reply = slices.Grow(reply, 8<<10)
		size, err := s.conn.Read(reply[len(reply):cap(reply)])
		require.NoError(s.t, err, "%.300q", request)
		reply = reply[:len(reply)+size]
	}
	return reply
}

// cluster has each key twice: on the server that has all, and on its owner.
type cluster struct {
	t      *testing.T
	all    server
	shares [owners]server
}

func startCluster(t *testing.T) *cluster {
	command := rig.ArcusCommand(t)
	c := &cluster{t: t, all: startServer(t, command)}
	for i := range c.shares {
		c.shares[i] = startServer(t, command)
	}
	return c
}

func (c *cluster) write(key, command string) {
	for _, s := range []server{c.all, c.shares[ownerOf([]byte(key))]} {
		reply := s.ask([]byte(command+"\r\n"), wire.Status)
		require.False(c.t, wire.IsError(reply), "%q: %s", command, reply)
	}
}

// askOwners passes the replies through damage before it merges them.
func (c *cluster) askOwners(text string, damage func([][]byte) [][]byte) []byte {
	request, data := parse(text)
	parts, refusal := scatter.Split(request, data, ownerOf)
	if refusal != "" {
		return []byte(refusal + "\r\n")
	}
	var replies [][]byte
	for _, part := range parts {
		replies = append(replies, c.shares[part.Owner].ask(part.Request, part.Shape))
	}
	return scatter.Merge(request, data, damage(replies))
}

func (c *cluster) askAll(text string) []byte {
	request, _ := parse(text)
	return c.all.ask([]byte(text), request.Reply)
}

func intact(replies [][]byte) [][]byte { return replies }

var (
	casToken    = regexp.MustCompile(`(?m)^(VALUE \S+ \d+ \d+) \d+\r$`)
	trimmedKeys = regexp.MustCompile(`TRIMMED_KEYS \d+\r\n(\S+ \S+\r\n)*`)
	treeFault   = regexp.MustCompile(`^(TYPE_MISMATCH|BKEY_MISMATCH|OUT_OF_RANGE)\r\n`)
)

// mask hides CAS tokens, and the order of trimmed keys among those with the same bkey.
func mask(reply []byte) string {
	return trimmedKeys.ReplaceAllStringFunc(casToken.ReplaceAllString(string(reply), "$1 CAS\r"), func(section string) string {
		lines := slices.Collect(strings.Lines(section))
		bkey := func(i int) string { return strings.Fields(lines[i])[1] }
		for first, end := 1, 1; first < len(lines); first = end {
			for end < len(lines) && bkey(end) == bkey(first) {
				end++
			}
			slices.Sort(lines[first:end])
		}
		return strings.Join(lines, "")
	})
}

// generator makes small trees over few bkeys, so that ties, trims and short pages are common.
type generator struct {
	*rand.Rand
	hex bool
	// keys are trees that agree with hex, or missing. odd holds values, a list, and a tree with the other kind of bkeys.
	keys, odd []string
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) bkey(hex bool) string {
	number := g.IntN(24)
	if hex {
		return fmt.Sprintf(g.oneOf("0x%02X", "0x%02x"), number/2*9) + strings.Repeat("00", number%2)
	}
	return strconv.Itoa(number * 5)
}

func (g *generator) payload() string { return g.oneOf("", "x", "a b", "two\r\nEND\r\nlines") }

func (g *generator) fill(c *cluster, prefix string) {
	for i := range 14 {
		key := prefix + strconv.Itoa(i)
		if g.keys = append(g.keys, key); g.IntN(8) > 0 {
			g.fillTree(c, key, g.hex)
		}
	}
	for i := range 6 {
		key, value := fmt.Sprint(prefix, "value", i), g.payload()
		c.write(key, fmt.Sprintf("set %s %d 0 %d\r\n%s", key, i, len(value), value))
		g.odd = append(g.odd, key)
	}
	c.write(prefix+"list", "lop create "+prefix+"list 0 0 0")
	g.fillTree(c, prefix+"other,kind", !g.hex)
	g.odd = append(g.odd, prefix+"list", prefix+"other,kind")
}

func (g *generator) fillTree(c *cluster, key string, hex bool) {
	overflow := g.oneOf("smallest_trim", "largest_trim", "smallest_silent_trim", "error")
	c.write(key, fmt.Sprintf("bop create %s %d 0 %d %s%s", key, g.IntN(9), 2+g.IntN(8), overflow, g.oneOf(append(make([]string, 11), " unreadable")...)))
	for range g.IntN(12) {
		value := g.payload()
		c.write(key, fmt.Sprintf("bop insert %s %s %s%d\r\n%s", key, g.bkey(hex), g.oneOf("", "0x00 ", "0x01 ", "0x0301 "), len(value), value))
	}
}

func (g *generator) some(from []string) []string {
	keys := slices.Clone(from)
	g.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys[:1+g.IntN(1+g.IntN(len(keys)))]
}

func (g *generator) read() string {
	keys := g.some(slices.Concat(g.keys, g.odd, g.odd, g.keys[:4]))
	switch verb := g.oneOf("get", "gets", "gat 0", "gats 1000", "mget", "mgets", "bop mget", "bop mget", "", "", "", "", "", "", "", "", "", "", "", ""); verb {
	case "mget", "mgets":
		return listing(verb, "", " ", keys)
	case "bop mget":
		return listing(verb, g.query(), g.oneOf(" ", " ", ","), keys)
	case "":
		if keys = g.some(g.keys); g.IntN(20) == 0 {
			keys = append(keys, g.oneOf(g.odd...))
		}
		return listing("bop smget", g.query()+g.oneOf("", " duplicate", " unique"), g.oneOf(" ", " ", ","), keys)
	case "gat 0", "gats 1000":
		keys = keys[:min(len(keys), 20)] // Before 1.16 these are unknown, and a longer line is refused in other words.
		fallthrough
	default:
		return verb + " " + strings.Join(keys, g.oneOf(" ", "  ")) + "\r\n"
	}
}

func (g *generator) query() string {
	span := g.bkey(g.hex)
	if g.IntN(10) > 0 {
		span += ".." + g.bkey(g.hex)
	}
	filter := g.oneOf("", "", "", " 0 EQ 0x01", " 0 NE 0x00,0x03", " 0 & 0x01 GE 0x01")
	return fmt.Sprintf(" %s%s%s %d", span, filter, g.oneOf("", "", " 0", " 1", " 3", " 9"), 1+g.IntN(1+g.IntN(30)))
}

func generate(c *cluster, seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), hex: seed%2 == 1}
	g.fill(c, fmt.Sprintf("s%d:", seed))
	return g
}

func TestThreeServersAnswerAsOneWithAllTheKeys(t *testing.T) {
	c := startCluster(t)
	unseen := []string{
		"\nTRIMMED\r", "\nDUPLICATED_TRIMMED\r", "\nDUPLICATED\r", "TRIMMED_KEYS 2", " OUT_OF_RANGE\r", " UNREADABLE\r", " NOT_FOUND\r", " TRIMMED ",
		"TYPE_MISMATCH", "BKEY_MISMATCH", " CAS\r", "bad data chunk",
	}
	for seed := range uint64(seeds) {
		g := generate(c, seed)
		for range readsPerSeed {
			text := g.read()
			want, got := mask(c.askAll(text)), mask(c.askOwners(text, intact))
			// Only the last key can be of the wrong kind, so only a tree that is out of range can fail before it.
			if want != "OUT_OF_RANGE\r\n" || !treeFault.MatchString(got) {
				require.Equal(t, want, got, "seed %d: %q", seed, text)
			}
			unseen = slices.DeleteFunc(unseen, func(words string) bool { return strings.Contains(want, words) })
		}
	}
	assert.Empty(t, unseen, "the generator no longer reaches these replies")
}

func TestTheComparisonNoticesALostReply(t *testing.T) {
	c := startCluster(t)
	g := generate(c, 0)
	differences := 0
	for range readsPerSeed {
		text := g.read()
		if mask(c.askAll(text)) != mask(c.askOwners(text, func(replies [][]byte) [][]byte { return replies[1:] })) {
			differences++
		}
	}
	assert.Greater(t, differences, readsPerSeed/2)
}

func TestServersRefuseInTheSameWords(t *testing.T) {
	c := startCluster(t)
	for text, refusal := range refusals {
		assert.Equal(t, refusal+"\r\n", string(c.askAll(text)), "%.80q", text)
	}
	for _, text := range atTheLimits {
		want := c.askAll(text)
		assert.False(t, wire.IsError(want), "%.80q: %s", text, want)
		assert.True(t, bytes.Equal(want, c.askOwners(text, intact)), "%.80q", text)
	}

	c.write("tree", "bop insert tree 1 1 create 0 0 0\r\nx")
	for _, query := range []string{" 0..9 5", " 0..9 5 unique", " 7..9 5 duplicate"} {
		for _, twice := range []string{"tree", "missing"} {
			text := listing("bop smget", query, " ", []string{twice, "a", "b", twice})
			assert.Equal(t, string(c.askAll(text)), string(c.askOwners(text, intact)), "%q", text)
		}
	}
}
