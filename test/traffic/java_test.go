package traffic

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheJavaCheckerTellsAMissFromAnOldValue(t *testing.T) {
	var values sync.Map
	checker := Java(func(words ...string) string {
		if words[0] == "set" {
			values.Store(words[1], words[2])
			return "true"
		}
		value, _ := values.Load(words[1])
		text, _ := value.(string)
		return text
	}).Check(t, 4)

	values.Store("java-still:0", "null")
	values.Store("java-still:1", "old")
	wrong, kept := checker.Audit()
	assert.Equal(t, []string{`java-still:1 holds "old", not "v3"`}, wrong)
	assert.InDelta(t, 0.5, kept, 0)
}
