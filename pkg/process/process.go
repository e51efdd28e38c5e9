// Package process runs a server as a child and says how it ended.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Shells report a death by signal as this plus the signal's number.
const signalStatusBase = 128

// Process is a running or ended child.
type Process struct {
	command *exec.Cmd
	done    chan struct{}
	output  *tail
}

// Start runs a command with extra environment variables. Its output goes to log, and it gets the SIGHUP,
// SIGUSR1 and SIGUSR2 that this process receives.
func Start(argv, env []string, log io.Writer) (*Process, error) {
	// The child outlives every context: only Stop and Kill end it.
	command := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
	p := &Process{command: command, done: make(chan struct{}), output: &tail{}}
	command.Env = append(os.Environ(), env...)
	command.Stdout = io.MultiWriter(p.output, log)
	command.Stderr = command.Stdout
	command.WaitDelay = time.Second // A grandchild may hold the output open.
	if err := command.Start(); err != nil {
		return nil, err
	}
	go p.forwardSignals()
	go func() {
		_ = command.Wait() // ExitStatus tells the outcome.
		close(p.done)
	}()
	return p, nil
}

func (p *Process) forwardSignals() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2)
	defer signal.Stop(signals)
	for {
		select {
		case received := <-signals:
			p.Signal(received)
		case <-p.done:
			return
		}
	}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(sig os.Signal) {
	_ = p.command.Process.Signal(sig)
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop asks the process to end, kills it if it has not after patience, and waits for it.
func (p *Process) Stop(patience time.Duration) {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(patience):
		p.Kill()
	}
}

// Kill ends the process at once and waits for it.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// ExitStatus waits for the process and returns its status as a shell would.
func (p *Process) ExitStatus() int {
	<-p.done
	if status, ok := p.command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalStatusBase + int(status.Signal())
	}
	return p.command.ProcessState.ExitCode()
}

// Epitaph waits for the process and returns how it ended, with its last output.
func (p *Process) Epitaph() string {
	<-p.done
	if words := p.output.String(); words != "" {
		return fmt.Sprintf("%s after printing: %s", p.command.ProcessState, words)
	}
	return p.command.ProcessState.String()
}
