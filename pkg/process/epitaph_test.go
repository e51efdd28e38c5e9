package process

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAKillByTheAgentDoesNotHideALackOfMemory(t *testing.T) {
	hung := death{state: "signal: killed", signal: syscall.SIGKILL, killedFor: "it hung"}
	assert.Equal(t, "signal: killed by its agent, because it hung", hung.epitaph())
	hung.outOfMemory = true
	assert.Contains(t, hung.epitaph(), "because it hung; before that, its container ran out of memory: raise")
}
