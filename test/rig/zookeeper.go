package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// SuperPassword is that of each server's super user.
const SuperPassword = "super"

const classPath = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar"

// ZooKeeper is one server.
type ZooKeeper struct {
	Server string
	// JVMFlags are for the next start.
	JVMFlags []string
	dir      string
	process  *exec.Cmd
}

// StartZooKeeper runs a standalone server until the test ends. Parallel subtests can share it through Chroot.
func StartZooKeeper(t testing.TB) *ZooKeeper {
	t.Helper()
	z := configureZooKeeper(t, "")
	z.Start(t)
	return z
}

func configureZooKeeper(t testing.TB, settings string) *ZooKeeper {
	t.Helper()
	port := Port(t)
	z := &ZooKeeper{Server: Loopback(port), dir: t.TempDir()}
	config := fmt.Sprintf("dataDir=%s/data\nclientPortAddress=127.0.0.1\nclientPort=%d\ntickTime=500\n"+
		"maxSessionTimeout=2000000\nmaxClientCnxns=0\nadmin.enableServer=false\nforceSync=no\npreAllocSize=64\n", z.dir, port)
	require.NoError(t, os.WriteFile(filepath.Join(z.dir, "zoo.cfg"), []byte(config+settings), 0o600))
	t.Cleanup(z.Stop)
	return z
}

// ZooKeeperCommand returns the command line of a server with a configuration file.
func ZooKeeperCommand(config string) []string {
	return []string{
		"java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-Dzookeeper.DigestAuthenticationProvider.superDigest=" + zkadmin.SuperDigest(SuperPassword),
		"-cp", classPath, "org.apache.zookeeper.server.quorum.QuorumPeerMain", config,
	}
}

// Start brings a stopped server back with its data, and waits until it serves.
func (z *ZooKeeper) Start(t testing.TB) {
	t.Helper()
	require.FileExists(t, "/usr/share/java/zookeeper.jar", "run hack/install zookeeper")
	command := ZooKeeperCommand(filepath.Join(z.dir, "zoo.cfg"))
	z.process = exec.CommandContext(context.Background(), command[0], slices.Concat(z.JVMFlags, command[1:])...)
	z.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, z.process.Start())
	Await(t, func(c *assert.CollectT) {
		session, err := zookeeper.Dial(context.Background(), z.Address(), zookeeper.DialDirect)
		require.NoError(c, err)
		session.Close()
	})
}

// Stop kills the server.
func (z *ZooKeeper) Stop() {
	if z.process != nil && z.process.Process != nil {
		_ = z.process.Process.Kill()
		_ = z.process.Wait()
	}
	z.process = nil
}

// Wipe restarts the server without its data.
func (z *ZooKeeper) Wipe(t testing.TB) {
	t.Helper()
	z.Stop()
	require.NoError(t, os.RemoveAll(filepath.Join(z.dir, "data")))
	z.Start(t)
}

// Freeze makes the server accept connections and answer nothing.
func (z *ZooKeeper) Freeze(t testing.TB) {
	t.Helper()
	require.NoError(t, z.process.Process.Signal(syscall.SIGSTOP))
	awaitFrozen(t, z.process.Process.Pid)
}

// Address returns the server without a chroot.
func (z *ZooKeeper) Address() zookeeper.Address {
	return zookeeper.Address{Servers: []string{z.Server}}
}

// Chroot returns a subtree of the test's own.
func (z *ZooKeeper) Chroot(t testing.TB) zookeeper.Address {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, t.Name())
	return zookeeper.Address{Servers: []string{z.Server}, Chroot: "/" + name}
}
