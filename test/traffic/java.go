package traffic

import (
	"bufio"
	"bytes"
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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// JavaClassPath names the variable that holds arcus-java-client and its libraries.
const JavaClassPath = "ARCUS_JAVA_CLASSPATH"

//go:embed testdata/Driver.java
var driver []byte

// Java gives the real Java client one of the driver's commands, and returns the answer.
type Java func(words ...string) string

// StartJava runs the client with a cache's binding Secret, on this machine, which must be in the cluster's network.
func StartJava(t testing.TB, binding map[string][]byte) Java {
	source := filepath.Join(t.TempDir(), "Driver.java")
	require.NoError(t, os.WriteFile(source, driver, 0o600))
	return Drive(t, binding, JavaCommand(t, source)...)
}

// JavaCommand returns the command line that runs a source file with the real Java client.
func JavaCommand(t testing.TB, source string) []string {
	classPath := os.Getenv(JavaClassPath)
	require.NotEmpty(t, classPath, "%s must hold arcus-java-client and its libraries", JavaClassPath)
	return []string{"java", "-cp", classPath, source}
}

// Drive runs an application with a binding in its environment, until the test ends. The application takes one command a line,
// and answers each with a line that begins with "= ". A failed test shows the end of its log.
func Drive(t testing.TB, binding map[string][]byte, command ...string) func(words ...string) string {
	application := exec.CommandContext(t.Context(), command[0], command[1:]...)
	application.Env = os.Environ()
	for name, value := range binding {
		application.Env = append(application.Env, name+"="+string(value))
	}
	in, err := application.StdinPipe()
	require.NoError(t, err)
	out, err := application.StdoutPipe()
	require.NoError(t, err)
	var log bytes.Buffer
	application.Stderr = &log
	require.NoError(t, application.Start())
	t.Cleanup(func() {
		if _ = application.Wait(); t.Failed() {
			t.Logf("%s:\n%s", filepath.Base(command[0]), log.Bytes()[max(0, log.Len()-9000):])
		}
	})

	lines := bufio.NewScanner(out)
	return func(words ...string) string {
		_, _ = fmt.Fprintln(in, strings.Join(words, " "))
		for lines.Scan() {
			if answer, ok := strings.CutPrefix(lines.Text(), "= "); ok {
				return answer
			}
		}
		return "the application has exited"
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
	// lastFailure is the number of the last write that failed.
	lastFailure int
}

// Check stores twice so many values, and goes on overwriting half of them until the test ends.
func (j Java) Check(t testing.TB, items int) *JavaChecker {
	c := &JavaChecker{t: t, java: j, acknowledged: map[string]string{}, still: items}
	for i := range items {
		c.write(fmt.Sprint("java-still:", i))
		c.write(fmt.Sprint("java-busy:", i))
	}
	require.Zero(t, c.failures)
	Repeat(t, func(context.Context) {
		time.Sleep(5 * time.Millisecond) // It leaves the machine to the servers.
		c.mu.Lock()
		defer c.mu.Unlock()
		c.write(fmt.Sprint("java-busy:", c.writes%items))
	})
	return c
}

func (c *JavaChecker) write(key string) {
	c.writes++
	c.acknowledged[key] = fmt.Sprint("v", c.writes)
	if answer := c.java("set", key, c.acknowledged[key]); answer != "true" {
		if c.failures == 0 && c.t.Context().Err() == nil {
			c.t.Logf("the Java client's first failed write, at %s: %s", time.Now().Format(time.StampMilli), answer)
		}
		c.failures, c.lastFailure = c.failures+1, c.writes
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

// Failures returns how many of the Java client's writes have failed.
func (c *JavaChecker) Failures() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failures
}

// Writes returns how many the Java client has made.
func (c *JavaChecker) Writes() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writes
}

// AwaitWrites waits until so many more have succeeded in a row.
func (c *JavaChecker) AwaitWrites(count int) {
	from := c.Writes()
	rig.Await(c.t, func(t *assert.CollectT) {
		c.mu.Lock()
		defer c.mu.Unlock()
		assert.GreaterOrEqual(t, c.writes-max(from, c.lastFailure), count)
	})
}

// Refill stores the untouched values again, whether or not they were lost.
func (c *JavaChecker) Refill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.still {
		c.write(fmt.Sprint("java-still:", i))
	}
}

// Restart replaces the client with one that has these credentials, or none if they are empty.
func (c *JavaChecker) Restart(username, password string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	require.Equal(c.t, "true", c.java("restart", username, password))
}

// Logins returns how many have succeeded and how many a server has refused, by the client's own log.
func (c *JavaChecker) Logins() (succeeded, refused int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := fmt.Sscan(c.java("logins"), &succeeded, &refused)
	require.NoError(c.t, err)
	return succeeded, refused
}
