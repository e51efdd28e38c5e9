//go:build integration && cclient

package replication

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

func buildCApplication(t *testing.T) string {
	home, program := os.Getenv("ARCUS_C_CLIENT_HOME"), filepath.Join(t.TempDir(), "application")
	require.NotEmpty(t, home, "ARCUS_C_CLIENT_HOME must be where arcus-c-client is installed, with its ZooKeeper integration")
	rig.Run(t, "gcc", "-Wall", "-pthread", "-o", program, "testdata/application.c",
		"-I", home+"/include", "-L", home+"/lib", "-Wl,-rpath,"+home+"/lib", "-lmemcached", "-lmemcachedutil")
	return program
}

func TestTheCClientWorksThroughSwitchoversAndFailovers(t *testing.T) {
	forEachSize(t, func(t *testing.T, size int) {
		c := startCache(t, layout{groups: 2, size: size})
		application := startApplication(t, c, buildCApplication(t))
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
		counted := startApplication(t, c, buildCApplication(t)).throughMoves(c)
		assert.Zero(t, counted.failed+counted.wrong, counted.text)
	})
}
