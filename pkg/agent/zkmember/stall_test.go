//go:build integration

package zkmember

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/process"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// loopbackMember is an ensemble of one on free ports, which needs no DNS.
type loopbackMember struct {
	*member
	running atomic.Pointer[process.Process]
}

func (m *loopbackMember) Start(context.Context) (*process.Process, error) {
	m.output = &serverLog{to: io.Discard}
	server, err := process.Start(rig.ZooKeeperCommand(m.disk.path(staticFile)), nil, m.output)
	m.running.Store(server)
	return server, err
}

// dialIfReady plays the client Service.
func (m *loopbackMember) dialIfReady(network, address string, timeout time.Duration) (net.Conn, error) {
	if m.report.Status().Phase != agentapi.Joined {
		return nil, syscall.ECONNREFUSED
	}
	return net.DialTimeout(network, address, timeout)
}

func startOnlyVoter(t *testing.T) *loopbackMember {
	logger := slog.New(slog.DiscardHandler)
	m := &loopbackMember{member: &member{log: logger, report: agent.NewReport(logger), disk: disk{dir: t.TempDir(), id: 1}, address: rig.Loopback(rig.Port(t))}}
	require.NoError(t, m.disk.write(idFile, "1"))
	require.NoError(t, m.disk.write(staticFile, fmt.Sprintf("dataDir=%s\ntickTime=2000\ninitLimit=10\nsyncLimit=5\nstandaloneEnabled=false\n"+
		"reconfigEnabled=true\nadmin.enableServer=false\n4lw.commands.whitelist=conf,srvr\npreAllocSize=64\nserver.1=%s:%d;%s\n",
		m.disk.path(databaseDir), rig.Loopback(rig.Port(t)), rig.Port(t), m.address)))
	ended := make(chan error)
	go func() { ended <- agent.Supervise(t.Context(), m, m.report) }()
	t.Cleanup(func() { <-ended })
	rig.Await(t, func(c *assert.CollectT) { assert.Equal(c, agentapi.Joined, m.report.Status().Phase) })
	return m
}

func TestTheShortestSessionOutlastsAStallOfTheOnlyVoter(t *testing.T) {
	const sessionTimeout = 10 * time.Second
	m := startOnlyVoter(t)
	client, _, err := zk.Connect([]string{m.address}, sessionTimeout, zk.WithLogger(log.New(io.Discard, "", 0)), zk.WithDialer(m.dialIfReady))
	require.NoError(t, err)
	defer client.Close()
	znodes := &rig.Znodes{Conn: client}
	znodes.AddEphemeral(t, "/node")
	session, stalled := client.SessionID(), m.running.Load()

	stalled.Signal(syscall.SIGSTOP)
	stalledAt := time.Now()
	select {
	case <-stalled.Done():
		t.Logf("killed after %s", time.Since(stalledAt))
	case <-time.After(3 * sessionTimeout / 2):
		stalled.Signal(syscall.SIGCONT)
	}

	// By then the next server has had the time to expire a session that it does not hear from.
	var servedAt time.Time
	rig.Await(t, func(c *assert.CollectT) {
		if znodes.Stat(c, "/"); servedAt.IsZero() {
			servedAt = time.Now()
		}
		assert.Greater(c, time.Since(servedAt), sessionTimeout+2*time.Second)
	})
	require.NotNil(t, znodes.Stat(t, "/node"), "the session has expired")
	assert.Equal(t, session, client.SessionID())
	assert.Equal(t, 1, m.report.Status().Restarts)
	assert.Contains(t, stalled.Epitaph(), "only member had stalled")
}
