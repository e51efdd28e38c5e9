package fifo

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQueueKeepsItsOrderWhileItGrows(t *testing.T) {
	var q Queue[int]
	var popped, want []int
	for i := range 200 {
		if q.Push(i); i%3 == 0 {
			popped = append(popped, q.Pop())
		}
		want = append(want, i)
	}
	for q.Len() > 0 {
		popped = append(popped, q.Pop())
	}
	assert.Equal(t, want, popped)
}
