package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// roleVariable has the test program play another, since only the main goroutine can reap.
const roleVariable = "REAP_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "agent":
		main()
	case "parent":
		const setChildSubreaper = 36
		if _, _, errno := syscall.Syscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
			log.Fatal(errno)
		}
		if err := reapOrphansDuring(runChildrenThatLeaveOrphans); err != nil {
			log.Fatal(err)
		}
	default:
		os.Exit(m.Run())
	}
}

// runChildrenThatLeaveOrphans fails if it misses a child's exit status, or an orphan stays a zombie.
func runChildrenThatLeaveOrphans() error {
	var children errgroup.Group
	children.SetLimit(8)
	for range 200 {
		children.Go(func() error {
			orphan, err := exec.Command("sh", "-c", "sleep 0.01 & echo $!; exit 7").Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
				return fmt.Errorf("the exit status was lost: %w", err)
			}
			return awaitReaped(string(orphan))
		})
	}
	return children.Wait()
}

func awaitReaped(pid string) error {
	deadline := time.Now().Add(time.Minute)
	for now := range time.Tick(time.Millisecond) {
		if _, err := os.Stat("/proc/" + strings.TrimSpace(pid)); err != nil {
			break
		}
		if now.After(deadline) {
			return fmt.Errorf("nobody reaps process %s", pid)
		}
	}
	return nil
}

func TestOrphansAreReapedAndChildrenKeepTheirExitStatus(t *testing.T) {
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), roleVariable+"=parent")
	output, err := parent.CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestTheAgentReapsAProcessThatItDidNotStart(t *testing.T) {
	// The agent takes the shell's place, inherits its child, and waits for a job that never comes.
	agent := exec.CommandContext(t.Context(), "sh", "-c", `sleep 0.2 & echo $!; exec "$0" handover none`, os.Args[0])
	agent.Env = append(os.Environ(), roleVariable+"=agent")
	input, err := agent.StdinPipe()
	require.NoError(t, err)
	output, err := agent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, agent.Start())

	var inherited string
	_, err = fmt.Fscan(output, &inherited)
	require.NoError(t, err)
	require.NoError(t, awaitReaped(inherited))
	require.NoError(t, input.Close())
	assert.EqualError(t, agent.Wait(), "exit status 1")
}
