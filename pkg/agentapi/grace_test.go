package agentapi

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALeaverKeepsTimeForWhatFollowsItsSwitch(t *testing.T) {
	for grace, want := range map[int64]time.Duration{0: 0, 30: 15 * time.Second, 600: 300 * time.Second, 900: 600 * time.Second} {
		assert.Equal(t, want, TimeToSwitch(grace), grace)
	}
}
