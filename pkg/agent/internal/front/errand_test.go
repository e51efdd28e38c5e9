package front

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

const threeInserts = "lop insert a -1 1 pipe\r\n1\r\nlop insert a -1 1 pipe\r\n2\r\nlop insert a -1 1\r\n3\r\n"

func pipedErrand(reply string) *errand {
	return &errand{call: &call{front: &Front{}, piped: 3}, shape: wire.Statuses, request: []byte(threeInserts), reply: []byte(reply)}
}

func TestAPipeThatIsRedirectedHalfwayRunsEachRequestOnce(t *testing.T) {
	e := pipedErrand("RESPONSE 3\r\nCREATED_STORED\r\nSTORED\r\nSWITCHOVER 127.0.0.2:11211\r\nPIPE_ERROR bad error\r\n")
	master, ran := e.redirection()
	require.Equal(t, []any{"127.0.0.2:11211", 2}, []any{master, ran})

	e.cutShort(ran)
	assert.Equal(t, "lop insert a -1 1\r\n3\r\n", string(e.request))
	assert.Equal(t, "RESPONSE 3\r\nCREATED_STORED\r\nSTORED\r\nOVERFLOWED\r\nEND\r\n", string(joinStatuses(e.call.reply, []byte("OVERFLOWED\r\n"))))
}

func TestOnlyAStatusIsTakenForARedirect(t *testing.T) {
	for reply, want := range map[string]string{
		"REPL_SLAVE 127.0.0.2:11211\r\n":                 "127.0.0.2:11211",
		"VALUE k 0 14\r\nSWITCHOVER a:1\r\nEND\r\n":      "",
		"SERVER_ERROR this node is not in sync with\r\n": "",
	} {
		master, _ := (&errand{shape: wire.Values, reply: []byte(reply)}).redirection()
		assert.Equal(t, want, master, reply)
	}
}

func FuzzRedirection(f *testing.F) {
	f.Add("RESPONSE 2\r\nSTORED\r\nREPL_SLAVE 127.0.0.2:11211\r\nPIPE_ERROR bad error\r\n")
	f.Add("RESPONSE 0\r\nEND\r\n")
	f.Fuzz(func(t *testing.T, reply string) {
		e := pipedErrand(reply)
		if master, ran := e.redirection(); master != "" {
			e.cutShort(ran)
			require.NotEmpty(t, e.request, "the request that was redirected is sent again")
			require.Equal(t, threeInserts[len(threeInserts)-len(e.request):], string(e.request))
		}
	})
}
