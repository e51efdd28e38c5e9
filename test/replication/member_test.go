//go:build integration

package replication

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// member is a place in a group. Its pod may be replaced, and the pod's container restarted.
// Only the test's own goroutine may change it.
type member struct {
	t     testing.TB
	cache *cache
	group *group
	host  string
	// dir holds its settings and its log.
	dir       string
	pod       atomic.Pointer[pod]
	container *container
}

// container is an agent and its server, in a process group of their own.
type container struct {
	agent *exec.Cmd
	ended chan struct{}
}

func newMember(g *group, host string) *member {
	m := &member{t: g.cache.t, cache: g.cache, group: g, host: host, dir: g.cache.t.TempDir()}
	tuning, err := json.Marshal(m.cache.tuning)
	require.NoError(m.t, err)
	require.NoError(m.t, os.WriteFile(m.file("tuning.json"), tuning, 0o600))
	m.SetMirrorKey("the secret that the members of " + m.cache.code + " share")
	m.pod.Store(newPod(m.cache))
	m.t.Cleanup(m.reviewLog)
	return m
}

func (m *member) String() string {
	if m == nil {
		return "nobody"
	}
	return m.host + " at " + m.Address()
}

func (m *member) file(name string) string { return filepath.Join(m.dir, name) }

// SetMirrorKey replaces the file at once, as the kubelet does.
func (m *member) SetMirrorKey(key string) {
	require.NoError(m.t, os.WriteFile(m.file("next-key"), []byte(key), 0o600))
	require.NoError(m.t, os.Rename(m.file("next-key"), m.file("mirror-key")))
}

// Address is the front's, as the ring has it.
func (m *member) Address() string { return hostPort(m.pod.Load().advertisedIP, m.cache.ports.front) }

// Socket is the path at which the server listens.
func (m *member) Socket() string { return filepath.Join(m.pod.Load().scratchDir, "arcus.sock") }

// Connect opens a connection to the front.
func (m *member) Connect() *traffic.Conn { return traffic.Connect(m.t, withoutRelay(m.Address())) }

// ConnectServer opens a connection that goes past the front.
func (m *member) ConnectServer() *traffic.Conn {
	conn, err := traffic.Dial(m.t, "unix", m.Socket(), rig.Patience)
	require.NoError(m.t, err)
	m.t.Cleanup(conn.Close)
	return conn
}

// Start starts the container, unless it runs.
func (m *member) Start() {
	if m.Running() {
		return
	}
	c, p := m.cache, m.pod.Load()
	agent := exec.CommandContext(context.Background(), c.agent, slices.Concat([]string{
		"memcached", "--replication-sync=1s", "--zookeeper", p.zookeeper, "--service-code", c.code, "--host", m.host,
		"--bind", p.boundIP, "--port", strconv.Itoa(c.ports.front), "--mirror-port", strconv.Itoa(c.ports.mirror),
		"--listen", m.httpAddress(), "--tuning-file", m.file("tuning.json"), "--scratch-dir", p.scratchDir, "--",
	}, sharedLab(m.t).server, c.serverFlags)...)
	agent.Env = append(os.Environ(), agentapi.PodIPsVariable+"="+p.advertisedIP, agentapi.MirrorKeyFileVariable+"="+m.file("mirror-key"))
	agent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	log, err := os.OpenFile(m.file("log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	require.NoError(m.t, err)
	defer log.Close()
	_, _ = fmt.Fprintln(log, "=== started as", m)
	agent.Stdout, agent.Stderr = log, log
	require.NoError(m.t, agent.Start())

	started, closePorts := &container{agent, make(chan struct{})}, p.openPorts()
	go func() {
		_ = agent.Wait()
		started.signal(syscall.SIGKILL) // Nothing outlives the first process of a container.
		closePorts()
		close(started.ended)
	}()
	m.container = started
	m.t.Cleanup(started.kill)
}

func (c *container) running() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *container) signal(signal syscall.Signal) {
	if c.running() {
		_ = syscall.Kill(-c.agent.Process.Pid, signal)
	}
}

func (c *container) kill() {
	c.signal(syscall.SIGKILL)
	<-c.ended
}

// Running reports whether the container does.
func (m *member) Running() bool { return m.container != nil && m.container.running() }

// AgentPID is that of the last container.
func (m *member) AgentPID() int { return m.container.agent.Process.Pid }

// Kill ends the container, and leaves it down.
func (m *member) Kill() { m.container.kill() }

// KillContainer ends the container and starts it again.
func (m *member) KillContainer() {
	m.Kill()
	m.Start()
}

// ReplacePod ends the container and starts one with another address.
func (m *member) ReplacePod() {
	m.Kill()
	m.pod.Store(newPod(m.cache))
	m.Start()
}

// Terminate sends SIGTERM to the agent, if it runs.
func (m *member) Terminate() { _ = m.container.agent.Process.Signal(syscall.SIGTERM) }

// AwaitExit returns the agent's exit status.
func (m *member) AwaitExit() int {
	m.t.Helper()
	select {
	case <-m.container.ended:
	case <-time.After(rig.Patience):
		m.t.Fatalf("%s does not exit", m)
	}
	return m.container.agent.ProcessState.ExitCode()
}

// Freeze stops the agent and the server.
func (m *member) Freeze() (thaw func()) {
	frozen := m.container
	frozen.signal(syscall.SIGSTOP)
	return func() { frozen.signal(syscall.SIGCONT) }
}

// FreezeServer stops the server, if one runs.
func (m *member) FreezeServer() (thaw func()) {
	server := m.signalServer(syscall.SIGSTOP)
	return func() {
		if server != nil {
			_ = server.Signal(syscall.SIGCONT)
		}
	}
}

// KillServer ends the server, if one runs.
func (m *member) KillServer() { m.signalServer(syscall.SIGKILL) }

// signalServer asks the kernel who listens on the socket, since a frozen server would not say.
func (m *member) signalServer(signal syscall.Signal) *os.Process {
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	require.NoError(m.t, err)
	defer syscall.Close(socket)
	if syscall.Connect(socket, &syscall.SockaddrUnix{Name: m.Socket()}) != nil {
		return nil
	}
	listener, err := syscall.GetsockoptUcred(socket, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	require.NoError(m.t, err)
	if processGroup, _ := syscall.Getpgid(int(listener.Pid)); processGroup != m.AgentPID() {
		return nil
	}
	server, err := os.FindProcess(int(listener.Pid))
	require.NoError(m.t, err)
	_ = server.Signal(signal)
	return server
}

// SwitchOver asks a master to hand its role on, and returns the answer.
func (m *member) SwitchOver(patience time.Duration) (string, error) {
	conn, err := traffic.Dial(m.t, "tcp", withoutRelay(m.Address()), patience)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	reply, err := conn.Ask("replication switchover")
	return strings.Join(reply, "\n"), err
}

func (m *member) httpAddress() string { return hostPort(m.pod.Load().boundIP, m.cache.ports.http) }

// Status asks the agent.
func (m *member) Status(t require.TestingT) *agentapi.Status {
	status, err := agentapi.FetchStatus(context.Background(), agentapi.Timeout, func(ctx context.Context) (net.Conn, error) {
		return zookeeper.DialDirect(ctx, m.httpAddress())
	})
	require.NoError(t, err, "%s", m)
	return status
}

// AwaitPhase waits until the agent reports one.
func (m *member) AwaitPhase(phase agentapi.Phase) {
	m.t.Helper()
	rig.Await(m.t, func(t *assert.CollectT) { assert.Equal(t, phase, m.Status(t).Phase, "%s", m) })
}

// Metrics returns the text of a scrape.
func (m *member) Metrics(t require.TestingT) string {
	_, text := rig.Get(t, m.httpAddress(), agentapi.MetricsPath)
	return text
}

// Metric returns the value of a series, which is written with its labels.
func (m *member) Metric(t require.TestingT, series string) float64 {
	return rig.Series(t, m.Metrics(t), series)
}

// reviewLog fails the test if the agent has crashed. A failed test shows the end of the log, and keeps all of it.
func (m *member) reviewLog() {
	text, _ := os.ReadFile(m.file("log"))
	if at := rig.Crash.FindIndex(text); at != nil {
		m.t.Errorf("the agent of %s has crashed:\n%.4000s", m, text[at[0]:])
	}
	if m.t.Failed() {
		kept := filepath.Join(os.TempDir(), fmt.Sprintf("%s-%s-%s.log", m.cache.code, m.host, m.pod.Load().boundIP))
		assert.NoError(m.t, os.WriteFile(kept, text, 0o600))
		m.t.Logf("the end of %s:\n%s", kept, text[max(0, len(text)-4000):])
	}
}
