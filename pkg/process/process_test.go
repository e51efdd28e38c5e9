package process

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEpitaphHoldsTheStatusAndTheLastWords(t *testing.T) {
	var log strings.Builder
	p, err := Start([]string{"sh", "-c", `seq 1000; echo "$WORD" >&2; exit 76`}, []string{"WORD=farewell"}, &log)
	require.NoError(t, err)
	assert.Equal(t, 76, p.ExitStatus())
	assert.Equal(t, "exit status 76 after printing: 999 | 1000 | farewell", p.Epitaph())
	assert.True(t, strings.HasPrefix(log.String(), "1\n2\n"))
}

func TestStopKillsWhatIgnoresIt(t *testing.T) {
	output, log := io.Pipe()
	p, err := Start([]string{"sh", "-c", `trap "" TERM; echo deaf; exec sleep 1000`}, nil, log)
	require.NoError(t, err)
	require.True(t, bufio.NewScanner(output).Scan())
	p.Stop(time.Millisecond)
	assert.Equal(t, 137, p.ExitStatus())
}
