package rig

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// LaggingEnsemble is a leader and an observer that hears from it late, so that the observer's clients read old znodes.
type LaggingEnsemble struct {
	Leader, Observer *ZooKeeper

	held sync.Mutex
}

// StartLaggingEnsemble runs both servers until the test ends.
func StartLaggingEnsemble(t testing.TB, lag time.Duration) *LaggingEnsemble {
	t.Helper()
	e, quorumAddress := &LaggingEnsemble{}, Loopback(Port(t))
	relay := StartRelay(t, func(ctx context.Context) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", quorumAddress)
		if err != nil {
			return nil, err
		}
		return lateConn{conn, Delayed(conn, lag), &e.held}, nil
	})
	election, observer := Port(t), fmt.Sprintf("%s:%d", Loopback(Port(t)), Port(t))
	start := func(id, leader string) *ZooKeeper {
		z := configureZooKeeper(t, fmt.Sprintf("standaloneEnabled=false\ninitLimit=120\nsyncLimit=120\nserver.1=%s:%d\nserver.2=%s:observer\n",
			leader, election, observer))
		require.NoError(t, os.Mkdir(filepath.Join(z.dir, "data"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(z.dir, "data", "myid"), []byte(id), 0o600))
		z.Start(t)
		return z
	}
	e.Leader, e.Observer = start("1", quorumAddress), start("2", relay.Address)
	return e
}

// Hold keeps all news from the observer while it runs a function.
func (e *LaggingEnsemble) Hold(while func()) {
	e.held.Lock()
	defer e.held.Unlock()
	while()
}

type lateConn struct {
	net.Conn
	late io.Reader
	held *sync.Mutex
}

func (c lateConn) Read(data []byte) (int, error) {
	n, err := c.late.Read(data)
	c.held.Lock()
	defer c.held.Unlock()
	return n, err
}
