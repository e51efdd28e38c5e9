package commands

import (
	"bytes"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASeedDecidesTheStream(t *testing.T) {
	g := New(1)
	stream := g.Batch(2000)
	assert.GreaterOrEqual(t, g.Count(), 2000)
	assert.True(t, bytes.Equal(stream, New(1).Batch(2000)))
	assert.False(t, bytes.Equal(stream, New(2).Batch(2000)))
}

func TestAStreamHasEveryCommandAndNoNUL(t *testing.T) {
	g := New(1)
	g.WellFormed = true
	stream := g.Batch(50_000)
	for family, names := range map[string][]string{
		"": {
			"set", "add", "replace", "append", "prepend", "cas", "incr", "decr", "delete", "touch", "get", "gets", "mget", "mgets", "gat", "gats",
			"getattr", "setattr", "flush_prefix",
		},
		"lop ": {"create", "insert", "delete", "get"},
		"sop ": {"create", "insert", "delete", "exist", "get"},
		"mop ": {"create", "insert", "upsert", "update", "delete", "get"},
		"bop ": {"create", "insert", "upsert", "update", "delete", "incr", "decr", "get", "count", "position", "pwg", "gbp", "mget", "smget"},
	} {
		for _, name := range names {
			assert.True(t, bytes.Contains(stream, []byte("\n"+family+name+" ")), family+name)
		}
	}
	malformed := New(1).Batch(50_000)
	assert.False(t, bytes.Contains(stream, []byte("bogus")))
	assert.True(t, bytes.Contains(malformed, []byte("bogus")))
	assert.Equal(t, -1, bytes.IndexByte(malformed, 0))
}

func TestMask(t *testing.T) {
	for replies, want := range map[string]string{
		"VALUE k 7 1 42\r\nx\r\nEND\r\n":            "VALUE k 7 1 CAS\r\nx\r\nEND\r\n",
		"VALUE k\tk 7 1 42\r\n":                     "VALUE k\tk 7 1 CAS\r\n",
		"ATTR expiretime=863999\r\n":                "ATTR expiretime=LATER\r\n",
		"TRIMMED_KEYS 2\r\nb 1\r\na 1\r\nEND\r\n":   "TRIMMED_KEYS 2\r\na 1\r\nb 1\r\nEND\r\n",
		"VALUE k 7 1\r\nVALUE 3 7 5 2\r\nEND\r\n":   "",
		"VALUE k OK 7 1\r\nATTR expiretime=0\r\n":   "",
		"ATTR expiretime=-1\r\nTRIMMED_KEYS 9\r\nx": "",
	} {
		if want == "" {
			want = replies
		}
		assert.Equal(t, want, string(Mask([]byte(replies))))
	}
}

func TestDifference(t *testing.T) {
	assert.Empty(t, Difference([]byte("same"), []byte("same")))
	assert.Equal(t, "at byte 2, after \"ab\"\nwant \"c\"\n got \"\"", Difference([]byte("abc"), []byte("ab")))
}

func TestExchangeReportsAHangUpWithTheRepliesSoFar(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	go func() {
		_, _ = io.WriteString(far, "END\r\n")
		_ = far.Close()
	}()
	replies, err := Exchange(near, []byte("get k\r\n"))
	require.ErrorIs(t, err, io.EOF)
	assert.Equal(t, "END\r\n", string(replies))
}
