//go:build integration

package replication

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	loadKeys  = 10_000
	valueSize = 100
)

// load is what a benchmark sends. Each connection sends depth requests at once, and waits for all their replies.
type load struct {
	connections, depth, setPercent int
}

// exchange is requests with the exact replies. It is made beforehand, so that the generator takes little of the machine.
type exchange struct{ requests, replies []byte }

func (e *exchange) add(number int, isSet bool) {
	key, value := fmt.Sprintf("load:%05d", number), strings.Repeat(fmt.Sprintf("%05d", number), valueSize/5)
	if isSet {
		e.requests, e.replies = fmt.Appendf(e.requests, "set %s 0 0 %d\r\n%s\r\n", key, valueSize, value), append(e.replies, "STORED\r\n"...)
	} else {
		e.requests, e.replies = fmt.Appendf(e.requests, "get %s\r\n", key), fmt.Appendf(e.replies, "VALUE %s 0 %d\r\n%s\r\nEND\r\n", key, valueSize, value)
	}
}

func (e *exchange) play(conn net.Conn, buffer []byte) error {
	if _, err := conn.Write(e.requests); err != nil {
		return err
	}
	replies := buffer[:len(e.replies)]
	if n, err := io.ReadFull(conn, replies); err != nil || !bytes.Equal(replies, e.replies) {
		return fmt.Errorf("%.200q got %.200q (%w)", e.requests, replies[:n], err)
	}
	return nil
}

func dialForLoad(b *testing.B, address string) net.Conn {
	conn, err := new(net.Dialer).DialContext(b.Context(), "tcp", address)
	require.NoError(b, err)
	require.NoError(b, conn.SetDeadline(time.Now().Add(rig.Patience)))
	return conn
}

// storeLoadKeys makes each get of a load a hit.
func storeLoadKeys(b *testing.B, address string) {
	conn := dialForLoad(b, address)
	defer conn.Close()
	for from := 0; from < loadKeys; from += 100 {
		var sets exchange
		for number := range 100 {
			sets.add(from+number, true)
		}
		require.NoError(b, sets.play(conn, make([]byte, len(sets.replies))))
	}
}

// speed is the result of a load. A latency is that of all the requests that a connection sends at once.
type speed struct {
	perSecond   float64
	median, p99 time.Duration
}

func (l load) run(b *testing.B, address string, duration time.Duration) speed {
	random, exchanges := rand.New(rand.NewPCG(1, 2)), make([]exchange, 2*loadKeys/l.depth)
	for i := range exchanges {
		for range l.depth {
			exchanges[i].add(random.IntN(loadKeys), random.IntN(100) < l.setPercent)
		}
	}
	conns := make([]net.Conn, l.connections)
	for i := range conns {
		conns[i] = dialForLoad(b, address)
		defer conns[i].Close()
	}

	var clients errgroup.Group
	latencies, started := make([][]time.Duration, len(conns)), time.Now()
	for i, conn := range conns {
		clients.Go(func() error {
			buffer := make([]byte, 2*valueSize*l.depth)
			for next, sent := i*len(exchanges)/len(conns), time.Since(started); sent < duration || latencies[i] == nil; next++ {
				if err := exchanges[next%len(exchanges)].play(conn, buffer); err != nil {
					return err
				}
				answered := time.Since(started)
				latencies[i], sent = append(latencies[i], answered-sent), answered
			}
			return nil
		})
	}
	require.NoError(b, clients.Wait())
	took, sorted := time.Since(started), slices.Concat(latencies...)
	slices.Sort(sorted)
	return speed{float64(len(sorted)*l.depth) / took.Seconds(), sorted[len(sorted)/2], sorted[len(sorted)*99/100]}
}
