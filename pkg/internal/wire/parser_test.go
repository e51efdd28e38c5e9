package wire_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const (
	badFormat = "CLIENT_ERROR bad command line format"
	unknown   = "ERROR unknown command"
)

var (
	// As ARCUS 1.15.0 and 1.16.1 answer wire.Questions.
	older = wire.NewDialect([]string{
		"ERROR no arguments", "ERROR no matching command", "ERROR too many arguments", "ERROR no matching command", badFormat, "ERROR no matching command",
	})
	newer = wire.NewDialect([]string{unknown, unknown, "ERROR too many arguments", badFormat, unknown, badFormat})
)

type parsed struct {
	line   string
	key    string
	data   int
	writes bool
	mode   wire.Mode
}

var accepted = map[string]parsed{
	"get a":                                   {"get a", "a", 0, false, wire.AtOnce},
	"  gets a  b":                             {"gets a  b", "", 0, false, wire.AtOnce},
	"gat 10 a":                                {"gat 10 a", "", 0, true, wire.AtOnce},
	"mget 3 2":                                {"mget 3 2", "", 5, false, wire.AtOnce},
	"set k 1 -1 5 noreply":                    {"set k 1 -1 5", "k", 7, true, wire.NoReply},
	"set k 1 0 +5 pipe":                       {"set k 1 0 +5 pipe", "k", 7, true, wire.AtOnce},
	"delete noreply":                          {"delete noreply", "noreply", 0, true, wire.AtOnce},
	"delete noreply noreply":                  {"delete noreply", "noreply", 0, true, wire.NoReply},
	"flush_prefix noreply":                    {"flush_prefix noreply 0", "noreply", 0, true, wire.NoReply},
	"lop create k 0 0 noreply":                {"lop create k 0 0 0", "k", 0, true, wire.NoReply},
	"lop insert k -1 2 create 0 0 0 pipe":     {"lop insert k -1 2 create 0 0 0", "k", 4, true, wire.Piped},
	"lop get k 0..-1":                         {"lop get k 0..-1", "k", 0, false, wire.AtOnce},
	"lop get k 0 delete":                      {"lop get k 0 delete", "k", 0, true, wire.AtOnce},
	"sop exist k 1 noreply":                   {"sop exist k 1 noreply", "k", 3, false, wire.AtOnce},
	"mop get k 0 0 drop":                      {"mop get k 0 0 drop", "k", 0, true, wire.AtOnce},
	"bop insert k 0x0A 0x01 3 getrim":         {"bop insert k 0x0A 0x01 3 getrim", "k", 5, true, wire.AtOnce},
	"bop update k 1 0 | 0x01 -1 noreply":      {"bop update k 1 0 | 0x01 -1", "k", 0, true, wire.NoReply},
	"bop delete k 0..9 0 EQ 0x01,0x02 1 pipe": {"bop delete k 0..9 0 EQ 0x01,0x02 1", "k", 0, true, wire.Piped},
	"bop smget 3 2 0..9 0 & 0x01 NE 0x00 5":   {"bop smget 3 2 0..9 0 & 0x01 NE 0x00 5", "", 5, false, wire.AtOnce},
}

func TestParseFindsWhatARequestDoes(t *testing.T) {
	parser := wire.Parser{Dialect: newer}
	for line, want := range accepted {
		r := parser.Parse([]byte(line))
		require.Empty(t, r.Refusal, line)
		assert.Equal(t, want, parsed{strings.TrimSuffix(string(r.AppendLine(nil)), "\r\n"), string(r.Key), r.Data, r.Writes, r.Mode}, line)
	}
}

// The server would read the data behind each of these as commands.
func TestParseRefusesWhatTheServerWouldNotReadDataFor(t *testing.T) {
	parser := wire.Parser{Dialect: newer}
	for _, line := range []string{
		"set k -1 0 5", "set k 4294967296 0 5", "set k 0 x 5", "set k 0 0 5x", "set k 0 0 2147483646", "cas k 0 0 5 -1", "set k 0 0 5 noreply\x00",
		"set " + strings.Repeat("k", 16001) + " 0 0 5", "mget 5 0", "lop insert k x 5", "lop insert k 0 5 create", "lop insert k 0 5 create 0 0 0 largest_trim",
		"sop delete k 5 keep", "mop get k 5 0", "mop delete k 5 1 keep", "bop insert k 0x1 5", "bop insert k 1 0x 5", "bop insert k 1 5 getrim noreply",
		"bop update k 1..2 5", "bop update k 1 31 & 0x01 5", "bop mget 5 1 0x01..2 1", "bop smget 5 1 0..9 0 EQ 0x01,0x0102 1", "bop smget 5 1 0..9 unique",
	} {
		r := parser.Parse([]byte(line))
		assert.Equal(t, []any{badFormat, 0, false}, []any{r.Refusal, r.Data, r.Writes}, "%.60q", line)
	}
}

func TestParseRefusesInTheServersOwnWords(t *testing.T) {
	for line, want := range map[string][2]string{
		"":                         {"ERROR no arguments", unknown},
		"frobnicate k":             {"ERROR no matching command", unknown},
		"set k":                    {"ERROR no matching command", badFormat},
		"bop frobnicate k 1":       {badFormat, unknown},
		"incr k 1 noreply noreply": {"ERROR no matching command", badFormat},
		"lop insert k 1":           {badFormat, badFormat},
	} {
		for i, dialect := range []wire.Dialect{older, newer} {
			assert.Equal(t, want[i], (&wire.Parser{Dialect: dialect}).Parse([]byte(line)).Refusal, line)
		}
	}
}

func TestCutLineHasLimits(t *testing.T) {
	long := strings.Repeat("k ", wire.MaxLine)
	for input, tooLong := range map[string]bool{
		"get " + long: false, "get " + long + "\r\n": false, "set " + long: true, "set " + long + "\r\n": true, "get " + strings.Repeat(long, 22): true,
	} {
		_, _, err := wire.CutLine([]byte(input))
		assert.Equal(t, tooLong, err != nil, "%.10s of %d bytes", input, len(input))
	}
}

// What is passed on must mean the same to the server, and must be answered.
func FuzzParse(f *testing.F) {
	for line := range accepted {
		f.Add([]byte(line+"\r\n"), false)
	}
	f.Fuzz(func(t *testing.T, input []byte, old bool) {
		first, second := wire.Parser{Dialect: newer}, wire.Parser{Dialect: newer}
		if old {
			first.Dialect, second.Dialect = older, older
		}
		line, size, err := wire.CutLine(input)
		if size == 0 || err != nil {
			return
		}
		r := first.Parse(line)
		if require.GreaterOrEqual(t, r.Data, 0); r.Refusal != "" {
			return
		}
		passed := r.AppendLine(nil)
		line, size, err = wire.CutLine(passed)
		if err != nil {
			return // A suffix has made it too long by a few bytes, for which the server has room.
		}
		require.Len(t, passed, size)
		again := second.Parse(line)
		require.Equal(t, []any{"", wire.AtOnce, r.Verb, r.Data, r.Writes, r.Reply, r.Create},
			[]any{again.Refusal, again.Mode, again.Verb, again.Data, again.Writes, again.Reply, again.Create}, "%q", passed)
		require.True(t, bytes.Equal(r.Key, again.Key) && slices.EqualFunc(r.Words, again.Words[:len(r.Words)], bytes.Equal), "%q", passed)
	})
}
