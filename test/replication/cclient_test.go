//go:build integration && cclient

package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestTheCClientWorksThroughSwitchoversAndFailovers(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c := startCache(t, layout{groups: 2, size: size})
		application := startApplication(t, c, traffic.BuildC(t, "testdata/application.c"))
		const switchovers = 4 // The role comes back to members that have redirected the client.
		counted := application.through(c, switchovers, switchOver)
		assert.Zero(t, counted.failed+counted.wrong, "through switchovers: %s", counted.text)
		counted = application.through(c, 1, restartInTurn)
		assert.Zero(t, counted.failed+counted.wrong, "through a rolling restart: %s", counted.text)
		for _, disturb := range []func(*group){failOverBy(killServer), failOverBy(killContainer), failOverBy(replacePod), switchOver, switchOver} {
			counted = application.through(c, 1, disturb)
			assert.Zero(t, counted.wrong, counted.text)
		}
	})
}

func TestTheCClientSeesNoFailedRequestThroughMoves(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c := startCache(t, layout{groups: 2, size: size})
		counted := startApplication(t, c, traffic.BuildC(t, "testdata/application.c")).throughMoves(c)
		assert.Zero(t, counted.failed+counted.wrong, counted.text)
	})
}
