//go:build integration

package replication

import (
	"crypto/rand"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// valueSize is that of the values with which benchmarks fill a cache.
const valueSize = 100

// startBareServer runs a server without an agent, and returns its address.
func startBareServer(t testing.TB, flags ...string) string {
	port := rig.Port(t)
	rig.StartListener(t, "tcp", rig.Loopback(port), slices.Concat(sharedLab(t).server, []string{"-l", "127.0.0.1", "-p", strconv.Itoa(port)}, flags))
	return rig.Loopback(port)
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
