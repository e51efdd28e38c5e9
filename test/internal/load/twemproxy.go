package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Twemproxy holds what the speed of one depends on.
type Twemproxy struct{ BufferBytes, ServerConnections int }

// Start runs one in front of servers, each an ip:port or the path of a Unix socket.
func (p Twemproxy) Start(b *testing.B, servers ...string) Target {
	dir, address := b.TempDir(), rig.Loopback(rig.Port(b))
	settings := fmt.Appendf(nil, "cache:\n  listen: %s\n  distribution: ketama\n  hash: md5\n  preconnect: true\n  server_connections: %d\n  servers:\n",
		address, p.ServerConnections)
	for _, server := range servers {
		settings = fmt.Appendf(settings, "  - %s:1\n", server)
	}
	config := filepath.Join(dir, "twemproxy.yaml")
	require.NoError(b, os.WriteFile(config, settings, 0o600))
	rig.StartListener(b, "tcp", address, []string{
		"nutcracker", "-c", config, "-m", strconv.Itoa(p.BufferBytes), "-o", filepath.Join(dir, "log"), "-a", "127.0.0.1", "-s", strconv.Itoa(rig.Port(b)),
	})
	return Target{Address: address}
}
