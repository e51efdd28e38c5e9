package traffic

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// BuildC compiles a source file with the real C client, and returns the program.
func BuildC(t testing.TB, source string) string {
	home, program := os.Getenv("ARCUS_C_CLIENT_HOME"), filepath.Join(t.TempDir(), "application")
	require.NotEmpty(t, home, "ARCUS_C_CLIENT_HOME must be where arcus-c-client is installed, with its ZooKeeper integration")
	rig.Run(t, "gcc", "-Wall", "-pthread", "-o", program, source,
		"-I", home+"/include", "-L", home+"/lib", "-Wl,-rpath,"+home+"/lib", "-lmemcached", "-lmemcachedutil")
	return program
}
