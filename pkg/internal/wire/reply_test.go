package wire_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// The data in these looks like the end of the reply.
var replies = map[string]wire.Shape{
	"STORED\r\n":    wire.Status,
	"NOT_FOUND\r\n": wire.TreeElements,
	"VALUE a 0 5\r\nEND\r\n\r\nVALUE b 0 0 7\r\n\r\nEND\r\n":                                                wire.Values,
	"ATTR type=kv\r\nATTR flags=0\r\nEND\r\n":                                                               wire.Attributes,
	"VALUE 0 2\r\n5 END\r\n\r\n0 \r\nDELETED_DROPPED\r\n":                                                   wire.BareElements,
	"VALUE 0 1\r\n0x1 3 a\r\n\r\nEND\r\n":                                                                   wire.MapElements,
	"VALUE 0 2\r\n0x01 0x02 1 \n\r\n0x03 1 \n\r\nTRIMMED\r\n":                                               wire.TreeElements,
	"VALUE 7 0 1 0\r\n1 2 \r\n\r\nEND\r\n":                                                                  wire.TreeElements,
	"VALUE a NOT_FOUND\r\nVALUE b OK 0 1\r\nELEMENT 1 0x01 2 \r\n\r\nEND\r\n":                               wire.Trees,
	"ELEMENTS 1\r\nk 0 1 1 \n\r\nMISSED_KEYS 1\r\nEND NOT_FOUND\r\nTRIMMED_KEYS 1\r\nk 1\r\nDUPLICATED\r\n": wire.MergedTrees,
	"VALUE 0\r\nMISSED_KEYS 1\r\nEND\r\nEND\r\n":                                                            wire.MergedTrees,
	"RESPONSE   1\r\nSTORED\r\nEND\r\n":                                                                     wire.Statuses,
	"RESPONSE 2\r\nSTORED\r\nCLIENT_ERROR too large value\r\nPIPE_ERROR bad error\r\n":                      wire.Statuses,
	"KEYS 1 0\r\nEND K 0\r\nEND\r\n":                                                                        wire.Keys,
}

// firstReply gives the scanner so many more bytes whenever it needs some.
func firstReply(shape wire.Shape, input string, step int) (reply string, err error) {
	var scanner wire.Scanner
	for arrived := 0; ; {
		piece, err := scanner.Next(shape, []byte(input[len(reply):arrived]))
		switch reply += string(piece.Bytes); {
		case err != nil:
			return "", err
		case piece.Kind == wire.Last:
			return reply, nil
		case piece.Kind == wire.Element && len(piece.Bytes) > 0:
			_ = piece.Payload()
		case len(piece.Bytes) == 0 && arrived == len(input):
			return "", nil
		case len(piece.Bytes) == 0:
			arrived = min(arrived+step, len(input))
		}
	}
}

func TestScannerFindsTheEndOfEachShape(t *testing.T) {
	for reply, shape := range replies {
		for _, step := range []int{1, 1000} {
			found, err := firstReply(shape, reply+"END\r\n", step)
			require.NoError(t, err)
			assert.Equal(t, reply, found)
		}
	}
}

func TestScannerRefusesWhatNoServerSends(t *testing.T) {
	for reply, shape := range map[string]wire.Shape{
		"VALUE a 0 x\r\n": wire.Values, "VALUE 0 1\r\n-1 \r\n": wire.BareElements, strings.Repeat("x", 70_000): wire.Status,
	} {
		_, err := firstReply(shape, reply, len(reply))
		assert.Error(t, err, "%.20q", reply)
	}
}

func FuzzScanner(f *testing.F) {
	for reply, shape := range replies {
		f.Add(reply, uint8(shape))
	}
	f.Fuzz(func(t *testing.T, input string, number uint8) {
		shape := wire.Shape(number) % wire.UntilClosed
		whole, wholeErr := firstReply(shape, input, len(input))
		inBits, bitsErr := firstReply(shape, input, 3)
		if len(input) < 60_000 {
			require.Equal(t, []any{whole, wholeErr == nil}, []any{inBits, bitsErr == nil})
		}
	})
}

func TestPipeGathersStatuses(t *testing.T) {
	var pipe wire.Pipe
	answer := func(status string, mode wire.Mode) string {
		return string(pipe.Answer(nil, []byte(status+"\r\n"), mode))
	}
	assert.Empty(t, answer("STORED", wire.NoReply)+answer("STORED", wire.Piped))
	assert.Equal(t, "RESPONSE 2\r\nSTORED\r\nNOT_FOUND\r\nEND\r\n", answer("NOT_FOUND", wire.AtOnce))

	assert.Equal(t, "RESPONSE 1\r\nCLIENT_ERROR x\r\nPIPE_ERROR bad error\r\n", answer("CLIENT_ERROR x", wire.Piped))
	pipe.Skip(wire.Piped)
	assert.True(t, pipe.Failed())
	assert.False(t, pipe.ShowsError(wire.Piped))
	pipe.Skip(wire.AtOnce)
	assert.Equal(t, "STORED\r\n", answer("STORED", wire.AtOnce))

	for range 499 {
		require.Empty(t, answer("STORED", wire.Piped))
	}
	assert.Regexp(t, "^RESPONSE 500\r\n(STORED\r\n)+PIPE_ERROR command overflow\r\n$", answer("STORED", wire.Piped))
}

func FuzzWholeValue(f *testing.F) {
	f.Add("VALUE k 0 3 17\r\nabc\r\nEND\r\n")
	f.Add("VALUE k 0 99999999999999999999\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		if key, size := new(wire.Scanner).WholeValue([]byte(input)); size > 0 {
			require.LessOrEqual(t, size, len(input))
			require.Equal(t, "VALUE "+string(key)+" ", input[:len("VALUE  ")+len(key)])
		}
	})
}

func TestAValueIsWholeOnlyWithItsLastByte(t *testing.T) {
	for _, value := range []string{"VALUE k 4294967295 12\r\nVALUE x 0 1\n\r\n", "VALUE k 0 0 18446744073709551615\r\n\r\n"} {
		for end := range len(value) {
			_, size := new(wire.Scanner).WholeValue([]byte(value[:end]))
			require.Zero(t, size, "%q", value[:end])
		}
		key, size := new(wire.Scanner).WholeValue([]byte(value + "END\r\n"))
		assert.Equal(t, []any{"k", len(value)}, []any{string(key), size})
	}
}
