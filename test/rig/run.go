package rig

import (
	"context"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Try runs a program and returns all that it printed. It works in a test's clean-up too.
func Try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	return string(output), err
}

// Run is Try for a program that must succeed.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := Try(program, args...)
	require.NoError(t, err, "%s %v:\n%s", program, args, output)
	return output
}
