//go:build integration

package clients

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/bradfitz/gomemcache/memcache"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// goDriver is to gomemcache what the drivers in testdata are to their libraries.
type goDriver struct {
	*memcache.Client
	// read is the item of the last get, with its CAS token.
	read *memcache.Item
}

func startGomemcache(t testing.TB, env environment) client {
	d := &goDriver{Client: memcache.New(string(env["ARCUS_ROUTER_ADDRESS"]))}
	d.Timeout = rig.Patience
	t.Cleanup(func() { _ = d.Close() })
	if folder := string(env["CACHE_TLS_DIR"]); folder != "" {
		config := &tls.Config{RootCAs: x509.NewCertPool()}
		authority, err := os.ReadFile(folder + "/ca.crt")
		require.NoError(t, err)
		config.RootCAs.AppendCertsFromPEM(authority)
		if own, err := tls.LoadX509KeyPair(folder+"/tls.crt", folder+"/tls.key"); err == nil {
			config.Certificates = []tls.Certificate{own}
		}
		d.DialContext = (&tls.Dialer{Config: config}).DialContext
	}
	return func(words ...string) string {
		switch result, err := d.execute(words[0], words[1:]); {
		case errors.Is(err, memcache.ErrCacheMiss):
			return "null"
		case errors.Is(err, memcache.ErrNotStored), errors.Is(err, memcache.ErrCASConflict):
			return "false"
		case err != nil:
			return fmt.Sprint("failed: ", err)
		default:
			return fmt.Sprint(result)
		}
	}
}

func (d *goDriver) execute(verb string, words []string) (result any, err error) {
	padded := slices.Concat(words, []string{"", ""})
	key, item := padded[0], &memcache.Item{Key: padded[0], Value: []byte(padded[1])}
	number, _ := strconv.Atoi(padded[1])
	stores := map[string]func(*memcache.Item) error{"set": d.Set, "add": d.Add, "replace": d.Replace, "append": d.Append, "prepend": d.Prepend}
	switch verb {
	case "login":
		return true, d.Set(&memcache.Item{Key: "login", Value: []byte(words[0] + " " + words[1])})
	case "get", "gets":
		if d.read, err = d.Get(key); err != nil {
			return nil, err
		}
		return string(d.read.Value), nil
	case "cas":
		d.read.Value = item.Value
		return true, d.CompareAndSwap(d.read)
	case "delete":
		return true, d.Delete(key)
	case "incr":
		return d.Increment(key, uint64(number))
	case "decr":
		return d.Decrement(key, uint64(number))
	case "touch":
		return true, d.Touch(key, int32(number))
	case "set-many":
		for _, key := range words {
			err = errors.Join(err, d.Set(&memcache.Item{Key: key, Value: []byte(key)}))
		}
		return true, err
	case "get-many":
		return d.countOwnValues(words)
	case "round-trip":
		return d.roundTrip(key, number)
	case "flush":
		return true, d.FlushAll()
	case "items", "version":
		return unsupported, d.Ping() // That asks for the version, and keeps it.
	}
	return true, stores[verb](item)
}

func (d *goDriver) countOwnValues(keys []string) (count int, err error) {
	items, err := d.GetMulti(keys)
	for key, item := range items {
		if string(item.Value) == key {
			count++
		}
	}
	return count, err
}

func (d *goDriver) roundTrip(key string, size int) (same bool, err error) {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	value := append([]byte("\r\nEND\r\n\x00"), noise...)
	if err := d.Set(&memcache.Item{Key: key, Value: value}); err != nil {
		return false, err
	}
	item, err := d.Get(key)
	return err == nil && bytes.Equal(item.Value, value), err
}
