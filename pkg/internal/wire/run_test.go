package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const threeInserts = "lop insert a -1 1 pipe\r\n1\r\nlop insert a -1 1 pipe\r\n2\r\nlop insert b -1 1\r\n3\r\n"

func TestARunEndsWhereThePipeGoesAnotherWay(t *testing.T) {
	var parser Parser
	line, size, _ := CutLine([]byte(threeInserts))
	sent, run := parser.AppendRun(nil, []byte(threeInserts), parser.Parse(line), size, maxPipedCommands, func(next *Request) bool {
		return string(next.Key) == "a"
	})
	assert.Equal(t, "lop insert a -1 1 pipe\r\n1\r\nlop insert a -1 1\r\n2\r\n", string(sent))
	assert.Equal(t, Run{Count: 2, Mode: Piped, Size: strings.Index(threeInserts, "lop insert b")}, run)
}

func TestOnlyAStatusIsTakenForARedirect(t *testing.T) {
	for reply, want := range map[string][]any{
		"REPL_SLAVE 127.0.0.2:11211\r\n":                 {"127.0.0.2:11211", true},
		"SWITCHOVER\r\n":                                 {"", true},
		"VALUE k 0 14\r\nSWITCHOVER a:1\r\nEND\r\n":      {"", false},
		"SERVER_ERROR this node is not in sync with\r\n": {"", false},
	} {
		master, _, redirected := Redirection(Values, []byte(reply))
		assert.Equal(t, want, []any{master, redirected}, reply)
	}
}

func FuzzRedirection(f *testing.F) {
	f.Add("RESPONSE 2\r\nSTORED\r\nREPL_SLAVE 127.0.0.2:11211\r\nPIPE_ERROR bad error\r\n")
	f.Add("RESPONSE 0\r\nEND\r\n")
	f.Fuzz(func(t *testing.T, reply string) {
		if _, ran, redirected := Redirection(Statuses, []byte(reply)); redirected {
			rest := new(Parser).Skip([]byte(threeInserts), ran)
			require.NotEmpty(t, rest, "the request that was redirected is sent again")
			require.True(t, strings.HasSuffix(threeInserts, string(rest)))
		}
	})
}
