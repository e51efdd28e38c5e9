package rig

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Process is a program with its children, as a container holds them.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	log     string
	ended   chan struct{}
}

// Crash matches the output of a Go program that has crashed.
var Crash = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE)`)

// Start runs a command until the test ends. A crash fails the test, and a failed test shows the end of the output.
func Start(t testing.TB, command []string, env ...string) *Process {
	t.Helper()
	p := &Process{t, exec.CommandContext(context.Background(), command[0], command[1:]...), filepath.Join(t.TempDir(), "log"), make(chan struct{})}
	log, err := os.Create(p.log)
	require.NoError(t, err)
	defer log.Close()
	p.command.Env, p.command.Stdout, p.command.Stderr = append(os.Environ(), env...), log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.command.Start())
	go func() {
		_ = p.command.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.Kill()
		output := p.Log()
		if at := Crash.FindStringIndex(output); at != nil {
			t.Errorf("%s has crashed:\n%.4000s", command[0], output[at[0]:])
		} else if t.Failed() && output != "" {
			t.Logf("the end of what %s has printed:\n%s", command[0], output[max(0, len(output)-3000):])
		}
	})
	return p
}

// StartListener is Start for a server, and waits until that takes connections.
func StartListener(t testing.TB, network, address string, command []string, env ...string) *Process {
	t.Helper()
	p := Start(t, command, env...)
	Await(t, func(c *assert.CollectT) {
		if p.Running() {
			conn, err := new(net.Dialer).DialContext(context.Background(), network, address)
			require.NoError(c, err, "%q", command)
			_ = conn.Close()
		}
	})
	require.True(t, p.Running(), "%q has ended", command)
	return p
}

// PID is that of the first process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns all that has been printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// Running reports whether the first process does.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *Process) signalAll(signal syscall.Signal) {
	if p.Running() {
		_ = syscall.Kill(-p.PID(), signal)
	}
}

// Terminate sends SIGTERM to the first process.
func (p *Process) Terminate() { _ = p.command.Process.Signal(syscall.SIGTERM) }

// Kill ends all at once.
func (p *Process) Kill() {
	p.signalAll(syscall.SIGKILL)
	<-p.ended
}

// Freeze stops all, so that connections are still taken and nothing is answered.
func (p *Process) Freeze() (thaw func()) {
	p.t.Helper()
	p.signalAll(syscall.SIGSTOP)
	awaitFrozen(p.t, p.PID())
	return func() { p.signalAll(syscall.SIGCONT) }
}

func awaitFrozen(t testing.TB, pid int) {
	t.Helper()
	Await(t, func(c *assert.CollectT) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
		require.NotEmpty(c, threads)
		for _, thread := range threads {
			stat, _ := os.ReadFile(thread)
			assert.Contains(c, string(stat), ") T ")
		}
	})
}

// AwaitExit returns the exit status.
func (p *Process) AwaitExit() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(Patience):
		p.t.Fatalf("%s does not exit", p.command.Path)
	}
	return p.command.ProcessState.ExitCode()
}
