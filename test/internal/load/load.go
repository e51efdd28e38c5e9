// Package load measures how fast a server or a proxy answers gets and sets. It checks every byte of every reply.
package load

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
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
	storedKeys = 10_000
	valueSize  = 100
)

// Load is what a benchmark sends. Each connection sends Depth requests at once, and waits for all their replies.
type Load struct {
	Connections, Depth, SetPercent int
	// Keys is how many a get names, if more than one.
	Keys int
}

// Rows are the loads by which proxies are compared.
var Rows = []Load{{1, 1, 0, 0}, {16, 1, 0, 0}, {16, 32, 0, 0}, {16, 1, 10, 0}, {16, 32, 10, 0}, {16, 32, 100, 0}}

func (l Load) String() string {
	name := fmt.Sprintf("connections=%d,depth=%d,sets=%d", l.Connections, l.Depth, l.SetPercent)
	if l.Keys > 1 {
		name += fmt.Sprint(",keys=", l.Keys)
	}
	return name
}

// exchange is requests with the exact replies. It is made beforehand, so that the generator takes little of the machine.
type exchange struct{ requests, replies []byte }

func item(number int) (key, value string) {
	return fmt.Sprintf("load:%05d", number), strings.Repeat(fmt.Sprintf("%05d", number), valueSize/5)
}

func (e *exchange) set(number int) {
	key, value := item(number)
	e.requests, e.replies = fmt.Appendf(e.requests, "set %s 0 0 %d\r\n%s\r\n", key, valueSize, value), append(e.replies, "STORED\r\n"...)
}

func (e *exchange) get(first, count int) {
	e.requests = append(e.requests, "get"...)
	for i := range count {
		key, value := item((first + i) % storedKeys)
		e.requests, e.replies = fmt.Append(e.requests, " ", key), fmt.Appendf(e.replies, "VALUE %s 0 %d\r\n%s\r\n", key, valueSize, value)
	}
	e.requests, e.replies = append(e.requests, "\r\n"...), append(e.replies, "END\r\n"...)
}

func (e *exchange) play(conn net.Conn, buffer []byte) error {
	if _, err := conn.Write(e.requests); err != nil {
		return err
	}
	// A reply that is wrong may also be short, so each piece is compared as it arrives.
	for got := 0; got < len(e.replies); {
		n, err := io.ReadAtLeast(conn, buffer[got:len(e.replies)], 1)
		if err != nil || !bytes.Equal(buffer[got:got+n], e.replies[got:got+n]) {
			return fmt.Errorf("%.200q got %.200q at byte %d (%w)", e.requests, buffer[got:got+n], got, err)
		}
		got += n
	}
	return nil
}

// Target is a server or a proxy.
type Target struct {
	Address string
	// TLS is nil for plain text.
	TLS *tls.Config
}

func (t Target) dial(b *testing.B) net.Conn {
	conn, err := new(net.Dialer).DialContext(b.Context(), "tcp", t.Address)
	require.NoError(b, err)
	require.NoError(b, conn.SetDeadline(time.Now().Add(rig.Patience)))
	if t.TLS == nil {
		return conn
	}
	secured := tls.Client(conn, t.TLS)
	require.NoError(b, secured.HandshakeContext(b.Context()))
	return secured
}

// Fill makes each get of a load a hit.
func (t Target) Fill(b *testing.B) {
	conn := t.dial(b)
	defer conn.Close()
	for from := 0; from < storedKeys; from += 100 {
		var sets exchange
		for number := range 100 {
			sets.set(from + number)
		}
		require.NoError(b, sets.play(conn, make([]byte, len(sets.replies))))
	}
}

// Speed is the result of a load. A latency is that of all the requests that a connection sends at once.
type Speed struct {
	PerSecond   float64
	Median, P99 time.Duration
}

// Run has each connection send at least once.
func (l Load) Run(b *testing.B, target Target, duration time.Duration) Speed {
	keys := max(l.Keys, 1)
	random, exchanges := rand.New(rand.NewPCG(1, 2)), make([]exchange, 2*storedKeys/l.Depth/keys)
	for i := range exchanges {
		for range l.Depth {
			if number := random.IntN(storedKeys); random.IntN(100) < l.SetPercent {
				exchanges[i].set(number)
			} else {
				exchanges[i].get(number, keys)
			}
		}
	}
	conns := make([]net.Conn, l.Connections)
	for i := range conns {
		conns[i] = target.dial(b)
		defer conns[i].Close()
	}

	var clients errgroup.Group
	latencies, started := make([][]time.Duration, len(conns)), time.Now()
	for i, conn := range conns {
		clients.Go(func() error {
			buffer := make([]byte, 2*valueSize*l.Depth*keys)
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
	return Speed{float64(len(sorted)*l.Depth) / took.Seconds(), sorted[len(sorted)/2], sorted[len(sorted)*99/100]}
}

// Compare has targets take turns, so that they meet the same machine. It returns the medians of NAME-req/s, NAME-p50-us and NAME-p99-us.
func (l Load) Compare(b *testing.B, targets map[string]Target, turns int, turn time.Duration) map[string]float64 {
	samples := map[string][]float64{}
	for range turns {
		for _, name := range slices.Sorted(maps.Keys(targets)) {
			measured := l.Run(b, targets[name], turn)
			for unit, value := range map[string]float64{
				"-req/s": measured.PerSecond, "-p50-us": measured.Median.Seconds() * 1e6, "-p99-us": measured.P99.Seconds() * 1e6,
			} {
				samples[name+unit] = append(samples[name+unit], value)
			}
		}
	}
	return rig.Medians(samples)
}
