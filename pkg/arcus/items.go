package arcus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// The server reads a longer lifetime as a Unix time.
const maxRelativeLifetime = 30 * 24 * time.Hour

// ErrMiss means that the key is not in the cache.
var ErrMiss = errors.New("cache miss")

// Get reads the value of a key.
func (c *Conn) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	var value []byte
	var found bool
	command := "get " + key
	err := c.exchange(ctx, command, func() error {
		header, err := c.readLine()
		if err != nil || header == "END" {
			return err
		}
		fields := strings.Split(header, " ")
		if len(fields) != 4 || fields[0] != "VALUE" {
			return &ReplyError{command, header}
		}
		found = true
		value, err = c.readValue(fields[3])
		return err
	})
	if err == nil && !found {
		return nil, ErrMiss
	}
	return value, err
}

func (c *Conn) readValue(sizeField string) ([]byte, error) {
	const trailer = "\r\nEND\r\n"
	size, err := strconv.Atoi(sizeField)
	if err != nil || size < 0 || size > maxValueSize {
		return nil, fmt.Errorf("a value has the size %q, not 0 to %d", sizeField, maxValueSize)
	}
	// The buffer grows with what arrives, not with what the header promises.
	var body bytes.Buffer
	if _, err := io.CopyN(&body, c.reader, int64(size+len(trailer))); err != nil {
		return nil, err
	}
	value, whole := bytes.CutSuffix(body.Bytes(), []byte(trailer))
	if !whole {
		return nil, errors.New("a value is longer than its header says")
	}
	return value, nil
}

// Set stores a value. A lifetime of zero never ends; others are rounded up to whole seconds.
func (c *Conn) Set(ctx context.Context, key string, value []byte, lifetime time.Duration) error {
	if err := checkKey(key); err != nil {
		return err
	}
	if lifetime < 0 {
		return fmt.Errorf("the lifetime %s is negative", lifetime)
	}
	expiry := int64((lifetime + time.Second - 1) / time.Second)
	if lifetime > maxRelativeLifetime {
		expiry += time.Now().Unix()
	}
	return c.expect(ctx, fmt.Sprintf("set %s 0 %d %d\r\n%s", key, expiry, len(value), value), "STORED")
}

func checkKey(key string) error {
	if key == "" || len(key) > maxKeySize || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return fmt.Errorf("a key must be 1 to %d bytes with no spaces or control characters", maxKeySize)
	}
	return nil
}
