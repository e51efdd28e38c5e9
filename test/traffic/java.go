package traffic

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// JavaClassPath names the variable that holds arcus-java-client and its libraries.
const JavaClassPath = "ARCUS_JAVA_CLASSPATH"

//go:embed testdata/Driver.java
var driver []byte

// Java gives the real Java client one of the driver's commands, and returns the answer.
type Java func(words ...string) string

// StartJava runs the client with a cache's binding Secret, on this machine, which must be in the cluster's network.
func StartJava(t testing.TB, binding map[string][]byte) Java {
	classPath, source := os.Getenv(JavaClassPath), filepath.Join(t.TempDir(), "Driver.java")
	require.NotEmpty(t, classPath, "%s must hold arcus-java-client and its libraries", JavaClassPath)
	require.NoError(t, os.WriteFile(source, driver, 0o600))
	java := exec.CommandContext(t.Context(), "java", "-cp", classPath, source)
	java.Env = os.Environ()
	for name, value := range binding {
		java.Env = append(java.Env, name+"="+string(value))
	}
	in, err := java.StdinPipe()
	require.NoError(t, err)
	out, err := java.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, java.Start())
	t.Cleanup(func() { _ = java.Wait() })

	lines := bufio.NewScanner(out)
	return func(words ...string) string {
		_, _ = fmt.Fprintln(in, strings.Join(words, " "))
		for lines.Scan() {
			if answer, ok := strings.CutPrefix(lines.Text(), "= "); ok {
				return answer
			}
		}
		return "the Java client has exited"
	}
}

// JavaChecker is a Checker of plain values that goes through the real Java client.
type JavaChecker struct {
	t    testing.TB
	mu   sync.Mutex
	java Java
	// acknowledged lacks a key whose last write failed.
	acknowledged map[string]string
	still        int
	writes       int
	failures     int
}

// Check stores twice so many values, and goes on overwriting half of them until the test ends.
func (j Java) Check(t testing.TB, items int) *JavaChecker {
	c := &JavaChecker{t: t, java: j, acknowledged: map[string]string{}, still: items}
	for i := range items {
		c.write(fmt.Sprint("java-still:", i))
		c.write(fmt.Sprint("java-busy:", i))
	}
	require.Zero(t, c.failures)
	background(t, func(context.Context) {
		time.Sleep(5 * time.Millisecond) // It leaves the machine to the servers.
		c.mu.Lock()
		defer c.mu.Unlock()
		c.write(fmt.Sprint("java-busy:", c.writes%items))
	})
	return c
}

func (c *JavaChecker) write(key string) {
	c.writes++
	if c.acknowledged[key] = fmt.Sprint("v", c.writes); c.java("set", key, c.acknowledged[key]) != "true" {
		c.failures++
		delete(c.acknowledged, key)
	}
}

// Audit holds the writes, and returns the wrong values and the share of the untouched ones that is still there.
func (c *JavaChecker) Audit() (wrong []string, kept float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found int
	for key, want := range c.acknowledged {
		switch value := c.java("get", key); {
		case value != want && value != "null":
			wrong = append(wrong, fmt.Sprintf("%s holds %q, not %q", key, value, want))
		case value == want && strings.HasPrefix(key, "java-still:"):
			found++
		}
	}
	c.t.Logf("%d of the Java client's %d writes have failed", c.failures, c.writes)
	return wrong, float64(found) / float64(c.still)
}
