// Package handshake limits how long a ZooKeeper client waits for a server's first answer. A standalone server that
// is starting may take a connection and never answer (ZOOKEEPER-5051), and the library waits for over six session timeouts.
package handshake

import (
	"net"
	"time"
)

// Limit returns a connection that closes itself unless something has been read from it in time.
func Limit(conn net.Conn, patience time.Duration) net.Conn {
	return limited{conn, time.AfterFunc(patience, func() { _ = conn.Close() })}
}

type limited struct {
	net.Conn
	closing *time.Timer
}

func (l limited) Read(p []byte) (int, error) {
	defer l.closing.Stop()
	return l.Conn.Read(p)
}
