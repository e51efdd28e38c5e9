package traffic

import (
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// CompareMemccapable fails unless libmemcached's checks of the text protocol end at an address as they do at a bare server.
func CompareMemccapable(t testing.TB, bare, address string) {
	t.Helper()
	program, err := exec.LookPath("memccapable")
	require.NoError(t, err, "run hack/install memccapable")
	verdicts := func(address string) []string {
		host, port, _ := net.SplitHostPort(address)
		output, _ := rig.Try(program, "-a", "-t", "20", "-h", host, "-p", port) // ARCUS itself fails some.
		return strings.Split(output, "\n")
	}
	want := verdicts(bare)
	require.Greater(t, strings.Count(strings.Join(want, ""), "[pass]"), 20, "%q", want)
	assert.Equal(t, want, verdicts(address))
}
