package routed

import (
	"context"
	"net"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Program returns the router that ARCUS_ROUTER names, else this tree's.
var Program = rig.Shared(func(t testing.TB) string {
	if program := os.Getenv("ARCUS_ROUTER"); program != "" {
		return program
	}
	return rig.Build(t, "cmd/arcus-router")
})

// Router is one process.
type Router struct {
	*rig.Process
	// Address is where clients connect, and HTTP where it answers probes.
	Address, HTTP string
	t             testing.TB
}

// Launch runs a router until the test ends, and does not wait for it.
func Launch(t testing.TB, flags ...string) *Router {
	t.Helper()
	r := &Router{t: t, Address: rig.Loopback(rig.Port(t)), HTTP: rig.Loopback(rig.Port(t))}
	r.Process = rig.Start(t, slices.Concat([]string{Program(t), "--listen", r.Address, "--http", r.HTTP}, flags))
	return r
}

// StartRouter returns a router of the cache that is ready.
func (c *Cache) StartRouter(flags ...string) *Router {
	c.t.Helper()
	return Launch(c.t, slices.Concat(c.flags(), flags)...).AwaitReady()
}

// Ready asks as the kubelet does.
func (r *Router) Ready(t require.TestingT) bool {
	code, _ := rig.Get(t, r.HTTP, agentapi.ReadinessPath)
	return code == http.StatusOK
}

// AwaitReady fails if the router ends first.
func (r *Router) AwaitReady() *Router {
	r.t.Helper()
	rig.Await(r.t, func(t *assert.CollectT) { assert.True(t, !r.Running() || r.Ready(t), "the router is not ready") })
	require.True(r.t, r.Running(), "the router has ended")
	return r
}

func dialer(address string) agentapi.Dialer {
	return func(ctx context.Context) (net.Conn, error) { return zookeeper.DialDirect(ctx, address) }
}

// Status asks the router.
func (r *Router) Status(t require.TestingT) *agentapi.RouterStatus {
	status, err := agentapi.FetchRouterStatus(context.Background(), rig.Patience, dialer(r.HTTP))
	require.NoError(t, err)
	return status
}

// Await polls the status until check makes no failed assertion.
func (r *Router) Await(check func(*assert.CollectT, *agentapi.RouterStatus)) {
	r.t.Helper()
	rig.Await(r.t, func(t *assert.CollectT) { check(t, r.Status(t)) })
}

// Metrics returns the text of a scrape.
func (r *Router) Metrics(t require.TestingT) string {
	_, text := rig.Get(t, r.HTTP, agentapi.MetricsPath)
	return text
}

// Metric returns the value of a series, which is written with its labels.
func (r *Router) Metric(t require.TestingT, series string) float64 {
	return rig.Series(t, r.Metrics(t), series)
}

// AwaitMetric waits until a series has a value.
func (r *Router) AwaitMetric(series string, value int) {
	r.t.Helper()
	rig.Await(r.t, func(t *assert.CollectT) { assert.InDelta(t, value, r.Metric(t, series), 0, series) })
}
