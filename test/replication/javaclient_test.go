//go:build integration && javaclient

package replication

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func startJavaApplication(t *testing.T, size int) (*cache, application) {
	c := startCache(t, layout{groups: 2, size: size})
	return c, startApplication(t, c, traffic.JavaCommand(t, "testdata/Application.java")...)
}

func TestTheJavaClientSeesNoFailedRequestThroughSwitchoversAndARollingRestart(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, java := startJavaApplication(t, size)
		counted := java.through(c, 5, switchOver)
		assert.Zero(t, counted.failed+counted.wrong, "through switchovers: %s", counted.text)
		counted = java.through(c, 2, restartInTurn)
		assert.Zero(t, counted.failed+counted.wrong, "through rolling restarts: %s", counted.text)
	})
}

func TestTheJavaClientRecoversFromFailovers(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, java := startJavaApplication(t, size)
		for _, strike := range []func(*member) func(){killServer, killContainer, replacePod, (*member).Freeze} {
			counted := java.through(c, 1, failOverBy(strike))
			assert.Zero(t, counted.wrong, counted.text)
		}
	})
}

// The client cancels what it has in flight to a group at the instant when that leaves the ring. No server can prevent it.
func TestTheJavaClientSeesNoFailedRequestThroughMovesButThoseThatItCancels(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c, java := startJavaApplication(t, size)
		c.migration = fullSpeed()
		c.Scale(3)
		counted := java.awaitRounds()
		assert.Zero(t, counted.failed+counted.cancelled+counted.wrong, "through growth: %s", counted.text)
		counted = java.throughMoves(c)
		assert.Zero(t, counted.failed+counted.wrong, counted.text)
	})
}
