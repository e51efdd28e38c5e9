package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGroupThatLeavesExposesOldValuesUntilItsKeysAreDropped(t *testing.T) {
	two, three := []string{"g0", "g1"}, []string{"g0", "g1", "g2"}
	d, exposed := debts{}.see("g0", []string{"g1"})
	assert.Equal(t, debts{groups: two, owed: []string{"g1"}}, d)
	assert.False(t, exposed)

	d, _ = d.see("g0", three)
	_, exposed = d.paid(two).see("g0", two)
	assert.True(t, exposed, "the purge did not know g2")

	d, exposed = d.paid(three).see("g0", two)
	assert.False(t, exposed)
	assert.Empty(t, d.owed)

	d, _ = d.see("g0", three)
	assert.Equal(t, []string{"g2"}, d.owed, "it takes the keys again")
}
