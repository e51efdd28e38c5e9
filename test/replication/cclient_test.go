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
		for _, disturb := range []func(*group){switchOver, failOverBy(killServer), failOverBy(killContainer), failOverBy(replacePod), restartInTurn} {
			counted := application.through(c, 2, disturb)
			assert.Zero(t, counted.wrong, counted.text)
		}
	})
}
