package rig

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

const module = "github.com/arcus-operator/arcus-operator"

// Build compiles one of this module's commands and returns its path.
func Build(t testing.TB, command string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), path.Base(module+"/"+command))
	build := exec.CommandContext(t.Context(), "go", slices.Concat([]string{"build", "-o", program}, flags, []string{path.Join(module, command)})...)
	if !slices.Contains(flags, "-race") {
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}

// ArcusCommand returns the command line of the server in ARCUS_HOME, else of the stand-in.
func ArcusCommand(t testing.TB) []string {
	t.Helper()
	return serverCommand(t, os.Getenv("ARCUS_HOME"))
}

func serverCommand(t testing.TB, home string) []string {
	t.Helper()
	program, libraries := filepath.Join(home, "bin", "memcached"), filepath.Join(home, "lib")
	if home == "" {
		program, libraries = Build(t, "test/standin"), t.TempDir()
		for _, library := range []string{"default_engine.so", "ascii_scrub.so"} {
			require.NoError(t, os.WriteFile(filepath.Join(libraries, library), nil, 0o600))
		}
	}
	require.FileExists(t, program)
	return []string{program, "-E", libraries + "/default_engine.so", "-X", libraries + "/ascii_scrub.so", "-u", "root", "-D", ":"}
}

// OldArcusCommand returns the command line of a server that cannot list its keys: the one in OLD_ARCUS_HOME, else the stand-in.
func OldArcusCommand(t testing.TB) []string {
	t.Helper()
	return withVariable(t, "STAND_IN_CANNOT_SCAN", serverCommand(t, os.Getenv("OLD_ARCUS_HOME")))
}

// ArcusCommandWithoutSASL returns the command line of a server that cannot check logins: the one in OLD_ARCUS_HOME, else the stand-in.
func ArcusCommandWithoutSASL(t testing.TB) []string {
	t.Helper()
	return withVariable(t, "STAND_IN_LACKS_SASL", serverCommand(t, os.Getenv("OLD_ARCUS_HOME")))
}

// SASLCommand returns the command line of a server that can check logins: the one in ARCUS_HOME if it can, else the stand-in.
func SASLCommand(t testing.TB) []string {
	t.Helper()
	if home := os.Getenv("ARCUS_HOME"); home != "" {
		if command := serverCommand(t, home); HasSASL(t, command) {
			return command
		}
		t.Logf("the server in %s lacks the SASL of ARCUS 1.16, so the stand-in takes its place", home)
	}
	return serverCommand(t, "")
}

var minorVersion = regexp.MustCompile(`^\S+ 1\.(\d+)\.`)

// HasSASL reports whether a server is built with SASL, and is not from before 1.16, where that was unfinished.
func HasSASL(t testing.TB, command []string) bool {
	t.Helper()
	help := Run(t, command[0], "-h")
	if match := minorVersion.FindStringSubmatch(help); match != nil {
		if minor, _ := strconv.Atoi(match[1]); minor < 16 {
			return false
		}
	}
	return strings.Contains(help, "Require SASL authentication")
}

// EnterpriseCommand returns the command line of the stand-in in its replication mode.
func EnterpriseCommand(t testing.TB) []string {
	t.Helper()
	return withVariable(t, "STAND_IN_ENTERPRISE", serverCommand(t, ""))
}

func withVariable(t testing.TB, name string, command []string) []string {
	t.Helper()
	wrapper := filepath.Join(t.TempDir(), "memcached")
	require.NoError(t, os.WriteFile(wrapper, []byte("#!/bin/sh\n"+name+"=1 exec '"+command[0]+"' \"$@\"\n"), 0o700))
	return append([]string{wrapper}, command[1:]...)
}

// ConnectArcus waits until the server on a loopback port answers.
func ConnectArcus(t testing.TB, port int) *arcus.Conn {
	t.Helper()
	var conn *arcus.Conn
	Await(t, func(c *assert.CollectT) {
		var err error
		conn, err = arcus.Dial(context.Background(), Loopback(port))
		require.NoError(c, err)
		_, err = conn.Stats(context.Background())
		require.NoError(c, err)
	})
	t.Cleanup(conn.Close)
	return conn
}
