package front

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

func TestDelayedFlushesAreRememberedUntilReplaced(t *testing.T) {
	const now = time.Hour
	flushes := delayedFlushes{}
	for _, line := range []string{
		"flush_all 5", "flush_all 10 noreply", "flush_prefix timed 2000000030",
		"flush_prefix replaced 10", "flush_prefix replaced", "flush_prefix odd 1 2", "delete k",
	} {
		flushes.note(new(wire.Parser).Parse([]byte(line)), now, time.Unix(2e9, 0))
	}
	assert.Equal(t, delayedFlushes{"flush_all": now + 9*time.Second, "flush_prefix timed": now + 29*time.Second}, flushes)
	assert.ElementsMatch(t, [][]byte{[]byte("flush_all 1\r\n"), []byte("flush_prefix timed 10\r\n")}, flushes.remaining(now+20*time.Second))
}
