// Package rig starts real servers on loopback for tests. A server that is not installed fails the test.
package rig

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is far above what any step takes, and proves nothing about speed.
const Patience = 4 * time.Minute

// Await polls until check makes no failed assertion. It pauses longer after a slow check, or on a busy machine
// the asking would starve what is awaited.
func Await(t testing.TB, check func(c *assert.CollectT), messageAndArgs ...any) {
	t.Helper()
	var pause time.Duration
	var checking sync.Mutex
	var over bool
	if assert.EventuallyWithT(t, func(c *assert.CollectT) {
		time.Sleep(pause)
		checking.Lock()
		defer checking.Unlock()
		started := time.Now()
		defer func() { pause = min(10*time.Since(started), time.Second) }()
		if !over {
			check(c)
		}
	}, Patience, 100*time.Millisecond, messageAndArgs...) {
		return
	}
	// A check that outlived the test and failed it then would end the whole suite in a panic.
	t.Cleanup(func() {
		checking.Lock()
		defer checking.Unlock()
		over = true
	})
	t.FailNow()
}

// Reservations are held until the process ends.
var reservations = make(chan net.Listener, 10000)

// Port returns a loopback port on which nothing listens, and which no other test will be given.
func Port(t testing.TB) int {
	t.Helper()
	var config net.ListenConfig
	for range 1000 {
		port := 20000 + rand.IntN(10000) // Outgoing connections take their ports from higher up.
		reservation, err := config.Listen(context.Background(), "unix", fmt.Sprintf("@arcus-test-port-%d", port))
		if err != nil {
			continue
		}
		reservations <- reservation
		if probe, err := config.Listen(context.Background(), "tcp", Loopback(port)); err == nil {
			require.NoError(t, probe.Close())
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

// Loopback returns 127.0.0.1:port.
func Loopback(port int) string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
}
