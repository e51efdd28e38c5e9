package zkmember

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func TestWhenASilentServerIsKilled(t *testing.T) {
	answers := map[rune]agentapi.Member{
		'1': {ID: 1, Role: zkadmin.Leader, Config: config(1, 1)},
		'3': {ID: 1, Role: zkadmin.Leader, Config: config(1, 1, 2, 3)},
		'?': {ID: 1, Config: config(1, 1)},
	}
	// A character is 2 s: an answer as the only voter, as one of three, or without serving; a miss; or a miss and a kill.
	for name, story := range map[string]string{
		"the only voter stalls":             "1.X",
		"it is slow now and then":           "1.1.1.1",
		"it takes long to start":            strings.Repeat(".", 60) + "?.....1",
		"one of three hangs":                "3" + strings.Repeat(".", 29) + "X",
		"the ensemble has grown":            "13.....",
		"a restart did not help":            "1.X..1....11....1....",
		"the successor hangs for good":      "1.X1" + strings.Repeat(".", 29) + "X1....",
		"the successor stalls a minute on":  "1.X" + strings.Repeat("1", 31) + ".X",
		"the successor has not been steady": "1.X" + strings.Repeat("1111.", 20) + "...",
	} {
		var s silence
		var told strings.Builder
		for i, event := range story {
			now := time.Unix(int64(2*i), 0)
			if answer, ok := answers[event]; ok {
				s.answered(now, answer)
			} else {
				s.missed()
				event = '.'
			}
			if s.verdict(now) != "" {
				s, event = s.next(), 'X'
			}
			told.WriteRune(event)
		}
		assert.Equal(t, story, told.String(), name)
	}
}
