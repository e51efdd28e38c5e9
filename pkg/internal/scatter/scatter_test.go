package scatter_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/scatter"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const (
	badFormat = "CLIENT_ERROR bad command line format"
	badValue  = "CLIENT_ERROR bad value"
	badChunk  = "CLIENT_ERROR bad data chunk"
)

func ownerOf(key []byte) int32 { return int32(crc32.ChecksumIEEE(key) % 3) }

// parse returns the first request of the text, and as much of its data as is there.
func parse(text string) (*wire.Request, []byte) {
	line, size, _ := wire.CutLine([]byte(text))
	parser := wire.Parser{Dialect: wire.NewDialect(slices.Repeat([]string{"ERROR"}, len(wire.Questions())))}
	request := parser.Parse(line)
	return request, []byte(text[size:min(size+request.Data, len(text))])
}

// wholeReply returns the reply with which the input begins, or nil.
func wholeReply(shape wire.Shape, input []byte) []byte {
	var scanner wire.Scanner
	for end := 0; ; {
		piece, err := scanner.Next(shape, input[end:])
		if end += len(piece.Bytes); err != nil || len(piece.Bytes) == 0 {
			return nil
		}
		if piece.Kind == wire.Last {
			return input[:end]
		}
	}
}

func listing(verb, query, separator string, keys []string) string {
	list := strings.Join(keys, separator)
	return fmt.Sprintf("%s %d %d%s\r\n%s\r\n", verb, len(list), len(keys), query, list)
}

func numbered(verb, query string, count int) string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = fmt.Sprint("k", i)
	}
	return listing(verb, query, " ", keys)
}

func keysOf(request *wire.Request, data []byte) (keys []string) {
	for key := range scatter.Keys(request, data) {
		keys = append(keys, string(key))
	}
	return keys
}

var (
	longest  = strings.Repeat("k", wire.MaxKey)
	refusals = map[string]string{
		"get a " + longest + "k\r\n":                           badFormat,
		"mget 3 1\r\na b\r\n":                                  badChunk,
		"mget 5 3\r\naa bb\r\n":                                badChunk,
		"mget 3 2\r\na,b\r\n":                                  badChunk,
		"mget 4 2\r\na  b\r\n":                                 badChunk,
		"mget 4 2\r\n a b\r\n":                                 badChunk,
		"mgets 4 2\r\na b \r\n":                                badChunk,
		"mget 3 2\r\na bc\n":                                   badChunk,
		"mget 3 3\r\na b\r\n":                                  badValue,
		"bop mget 5 3 0 1\r\na,b c\r\n":                        badChunk,
		"bop mget 4 2 0 1\r\na,b,\r\n":                         badChunk,
		"bop mget 1 1 0 0\r\na\r\n":                            badValue,
		"bop mget 1 1 0 51\r\na\r\n":                           badValue,
		"bop smget 1 1 0 0 unique\r\na\r\n":                    badValue,
		"bop smget 1 1 0 1 2000\r\na\r\n":                      badValue,
		listing("mget", "", " ", []string{longest + "k"}):      badValue,
		listing("mget", "", " ", []string{"a", longest + "k"}): badChunk,
		numbered("mget", "", 10001):                            badValue,
		numbered("bop mget", " 0 1", 201):                      badValue,
		numbered("bop smget", " 0 1", 10001):                   badValue,
	}
	atTheLimits = []string{
		"get a " + longest + "\r\n", listing("mget", "", " ", []string{longest, "a"}), "mget 5 2\r\na\nb c\r\n",
		numbered("mget", "", 10000), numbered("bop mget", " 0 9999 50", 200), numbered("bop smget", " 0 1999 1 unique", 10000),
	}
)

func TestKeys(t *testing.T) {
	for text, want := range map[string][]string{
		"get a\r\n":                                {"a"},
		" gets  a b,c  a \r\n":                     {"a", "b,c", "a"},
		"gat 10 a b\r\n":                           {"a", "b"},
		"mget 3 2\r\na,b\r\n":                      {"a,b"},
		"bop mget 3 2 0 1\r\na,b\r\n":              {"a", "b"},
		"bop mget 3 1 0 1\r\na,b\r\n":              {"a,b"},
		"bop smget 5 2 0 1\r\na,b c\r\n":           {"a,b", "c"},
		"bop smget 5 2 no 1\r\na,b c\r\n":          nil,
		"get " + strings.Repeat("a ", 40) + "\r\n": slices.Repeat([]string{"a"}, 40),
	} {
		request, data := parse(text)
		assert.Equal(t, want, keysOf(request, data), "%q", text)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			for key := range scatter.Keys(request, data) {
				if key[0] == 'b' {
					break
				}
			}
		}), "%q", text)
	}
}

func TestSplit(t *testing.T) {
	byInitial := func(key []byte) int32 { return int32(key[0]) }
	for text, want := range map[string][2]string{
		"gats 5 b1 a  b2\r\n":                           {"gats 5 b1 b2\r\n", "gats 5 a\r\n"},
		"mget 7 3\r\nb1 a b1\r\n":                       {"mget 5 2\r\nb1 b1\r\n", "mget 1 1\r\na\r\n"},
		"bop mget 7 3 0..9 2 5\r\nb1,a,b2\r\n":          {"bop mget 5 2 0..9 2 5\r\nb1 b2\r\n", "bop mget 1 1 0..9 2 5\r\na\r\n"},
		"bop smget 3 2 9..0 2 5\r\nb a\r\n":             {"bop smget 1 1 9..0 7\r\nb\r\n", "bop smget 1 1 9..0 7\r\na\r\n"},
		"bop smget 3 2 1 0 EQ 0x01 5 unique\r\nb a\r\n": {"bop smget 1 1 1 0 EQ 0x01 5 unique\r\nb\r\n", "bop smget 1 1 1 0 EQ 0x01 5 unique\r\na\r\n"},
	} {
		request, data := parse(text)
		parts, refusal := scatter.Split(request, data, byInitial)
		assert.Empty(t, refusal)
		assert.Equal(t, []scatter.Part{{'b', []byte(want[0]), request.Reply}, {'a', []byte(want[1]), request.Reply}}, parts, "%q", text)
	}
}

func TestSplitRefusesAMalformedList(t *testing.T) {
	check := func(text, want string) {
		request, data := parse(text)
		parts, refusal := scatter.Split(request, data, ownerOf)
		assert.Equal(t, want, refusal, "%.80q", text)
		assert.Empty(t, parts, "%.80q", text)
	}
	for text, want := range refusals {
		check(text, want)
	}
	check("mget x 1\r\n", badFormat)
	check("bop smget 1 1 0 4294967295 2\r\na\r\n", badValue)
	check("bop mget 5 2 0 1\r\na\nb c\r\n", "CLIENT_ERROR a key has a line break")
}

func TestOneFailedPartIsTheWholeReply(t *testing.T) {
	const value, unreadable = "VALUE a 0 1\r\nx\r\n", "SERVER_ERROR the reply of a key's owner cannot be read\r\n"
	request, data := parse("get a b\r\n")
	for reply, want := range map[string]string{
		"END\r\n":                                value + "END\r\n",
		"SERVER_ERROR busy\r\n":                  "SERVER_ERROR busy\r\n",
		"VALUE b 0 0\r\n\r\nSERVER_ERROR no\r\n": "SERVER_ERROR no\r\n",
		"VALUE b 0 9\r\nEND\r\n":                 unreadable,
		"VALUE b 0 size\r\nEND\r\n":              unreadable,
		"":                                       unreadable,
	} {
		assert.Equal(t, want, string(scatter.Merge(request, data, [][]byte{[]byte(value + "END\r\n"), []byte(reply)})), "%q", reply)
	}
}

// parseRead skips the input unless it is a whole request for several keys.
func parseRead(t *testing.T, text string) (*wire.Request, []byte) {
	request, data := parse(text)
	if !slices.Contains([]wire.Shape{wire.Values, wire.Trees, wire.MergedTrees}, request.Reply) || len(data) < request.Data {
		t.Skip()
	}
	return request, data
}

func FuzzSplit(f *testing.F) {
	for _, text := range []string{
		"get a b c d\r\n", "gats 1 a\r b\r\n", "mgets 7 4\r\na b c d\r\n", "bop mget 5 3 0..9 1 2\r\na,b,c\r\n",
		"bop smget 5 3 0x09..0x00 0 & 0x01 EQ 0x01 1 2 unique\r\na b c\r\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		request, data := parseRead(t, text)
		parts, refusal := scatter.Split(request, data, ownerOf)
		require.NotEqual(t, refusal == "", len(parts) == 0)
		left := keysOf(request, data)
		for _, part := range parts {
			inner, innerData := parse(string(part.Request))
			require.Equal(t, []any{"", request.Verb, part.Shape}, []any{inner.Refusal, inner.Verb, inner.Reply})
			require.Len(t, part.Request, bytes.IndexByte(part.Request, '\n')+1+inner.Data, "a part is exactly one request")
			again, _ := scatter.Split(inner, innerData, ownerOf)
			require.Equal(t, []scatter.Part{part}, again)

			isOwn := func(key string) bool { return ownerOf([]byte(key)) == part.Owner }
			require.Equal(t, slices.DeleteFunc(slices.Clone(left), func(key string) bool { return !isOwn(key) }), keysOf(inner, innerData))
			left = slices.DeleteFunc(left, isOwn)
		}
		require.True(t, refusal != "" || len(left) == 0, "keys without a part: %q", left)
	})
}

func FuzzMerge(f *testing.F) {
	f.Add("gets a b\r\n", []byte("VALUE b 0 1 7\r\nx\r\nEND\r\n"), []byte("VALUE a 0 0 8\r\n\r\nEND\r\n"))
	f.Add("bop mget 3 2 0..9 2\r\na b\r\n", []byte("VALUE b OK 0 1\r\nELEMENT 1 0x01 1 x\r\nEND\r\n"), []byte("VALUE a NOT_FOUND\r\nEND\r\n"))
	f.Add("bop smget 3 2 9..0 1 2\r\na b\r\n", []byte("VALUE 1\r\na 0 5 1 x\r\nMISSED_KEYS 0\r\nTRIMMED\r\n"), []byte("VALUE 0\r\nMISSED_KEYS 1\r\nb\r\nEND\r\n"))
	f.Add("bop smget 3 2 0..9 2 unique\r\na b\r\n",
		[]byte("ELEMENTS 1\r\na 0 5 1 x\r\nMISSED_KEYS 0\r\nTRIMMED_KEYS 1\r\na 5\r\nEND\r\n"), []byte("TYPE_MISMATCH\r\n"))
	f.Fuzz(func(t *testing.T, text string, first, second []byte) {
		request, data := parseRead(t, text)
		if _, refusal := scatter.Split(request, data, ownerOf); refusal != "" {
			t.Skip()
		}
		merged := scatter.Merge(request, data, [][]byte{first, second})
		require.NotEmpty(t, merged)
		require.Equal(t, string(merged), string(wholeReply(request.Reply, merged)), "whatever the owners say, the client gets exactly one reply")
	})
}
