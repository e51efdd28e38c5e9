package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

const addressVariable = "ARCUS_ROUTER_ADDRESS"

// These are for the cache's own router, and would have a script fail at the local port.
var routerVariables = []string{"ARCUS_ROUTER_TLS", "ARCUS_USERNAME", "ARCUS_PASSWORD"}

// exitStatus is that of a script, which has said for itself what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// runScript passes SIGTERM on. Ctrl-C reaches the script from the terminal.
func (p *plugin) runScript(in io.Reader, words []string, address string) error {
	script := exec.Command(words[0], words[1:]...)
	script.Stdin, script.Stdout, script.Stderr = in, p.out, p.warnings
	script.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(routerVariables, name)
	}), addressVariable+"="+address)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := script.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			_ = script.Process.Signal(received) // The script may have ended already.
		}
	}()

	err := script.Wait()
	failed, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		return err
	}
	if status, known := failed.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return exitStatus(128 + int(status.Signal())) // As shells report it.
	}
	return exitStatus(failed.ExitCode())
}
