//go:build integration

package replication

import (
	"crypto/rand"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// startBareServer runs a server without an agent, and returns its address.
func startBareServer(t testing.TB, flags ...string) string {
	port := rig.Port(t)
	startListener(t, "tcp", rig.Loopback(port), slices.Concat(sharedLab(t).server, []string{"-l", "127.0.0.1", "-p", strconv.Itoa(port)}, flags))
	return rig.Loopback(port)
}

// startListener runs a command until the test ends, and waits until it takes connections.
func startListener(t testing.TB, network, address string, command []string) {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	rig.Await(t, func(c *assert.CollectT) {
		conn, err := traffic.Dial(t, network, address, rig.Patience)
		require.NoError(c, err, "%q", command)
		conn.Close()
	})
}

// timeBareLoad returns how long so many new bare servers take to store values, pipelined and without replies.
func timeBareLoad(b *testing.B, c *cache, servers, memlimit, keys int) time.Duration {
	znodes, list := c.Znodes(), "/bare/"+rand.Text()
	for range servers {
		znodes.Add(b, list+"/"+startBareServer(b, "-m", strconv.Itoa(memlimit))+"-bare")
	}
	application, started := traffic.Follow(b, znodes, list, zookeeper.DialDirect), time.Now()
	application.Load(keys, valueSize)
	return time.Since(started)
}
