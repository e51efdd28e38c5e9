package commands

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"
)

const (
	patience    = time.Minute
	sentinelKey = "end-of-the-batch"
	// sentinelReply answers the one read that names a missing key. It gets past any pipe.
	sentinelReply = "VALUE " + sentinelKey + " NOT_FOUND\r\nEND\r\n"
)

// trailer begins with an unknown command, which ends a pipe, and is long enough to be the data that a command lacks.
var trailer = fmt.Sprintf("%s\r\nbop mget %d 1 0 1\r\n%s\r\n", strings.Repeat("#", 1000), len(sentinelKey), sentinelKey)

// Exchange sends a batch and returns its replies, which end with the reply to one unknown command more. The batch may
// leave a pipe open or lack up to 1000 bytes of data. After an error the replies are those so far and conn is of no use.
func Exchange(conn net.Conn, batch []byte) ([]byte, error) {
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	// A server stops reading while its replies are not read.
	sent := make(chan error, 1)
	go func() {
		_, err := io.Copy(conn, &net.Buffers{batch, []byte(trailer)})
		sent <- err
	}()
	var replies []byte
	for !bytes.HasSuffix(replies, []byte(sentinelReply)) {
		replies = slices.Grow(replies, 64<<10)
		n, err := conn.Read(replies[len(replies):cap(replies)])
		if replies = replies[:len(replies)+n]; err != nil {
			return replies, fmt.Errorf("after %d bytes of replies: %w", len(replies), err)
		}
	}
	if err := <-sent; err != nil {
		return replies, err
	}
	return replies[:len(replies)-len(sentinelReply)], conn.SetDeadline(time.Time{})
}

// Compare sends a batch to a bare server and to something that has to answer as that does.
func Compare(bare, other net.Conn, batch []byte, mask func([]byte) []byte) error {
	want, err := Exchange(bare, batch)
	if err != nil {
		return fmt.Errorf("the bare server: %w", err)
	}
	got, err := Exchange(other, batch)
	if difference := Difference(mask(want), mask(got)); difference != "" {
		return errors.Join(err, errors.New(difference))
	}
	return err
}
