package handover

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// entry is a copy, and how its original was when it was read.
type entry struct {
	arcus.Key
	// Version is the CAS of a key-value item, or the digest of a collection.
	Version uint64
	Bytes   int64
}

// batch is some entries, whose originals were read at Checked or later.
type batch struct {
	Checked time.Time
	Entries []entry
}

// ledger lists one source's copies on disk, so that memory does not grow with their number. It starts with the
// source's count of lifetime changes; batches of entries follow.
type ledger struct {
	name    string
	file    *os.File
	out     *bufio.Writer
	encoder *gob.Encoder
}

func createLedger(name string, lifetimeChanges int64) (*ledger, error) {
	file, err := os.Create(name + ".next")
	if err != nil {
		return nil, err
	}
	l := &ledger{name: name, file: file, out: bufio.NewWriter(file)}
	l.encoder = gob.NewEncoder(l.out)
	return l, l.encoder.Encode(lifetimeChanges)
}

func (l *ledger) add(b batch) error {
	if len(b.Entries) == 0 {
		return nil
	}
	return l.encoder.Encode(b)
}

// finish puts the ledger in the place of the one before, unless the work on it failed.
func (l *ledger) finish(workErr error) error {
	if err := cmp.Or(workErr, l.out.Flush(), l.file.Close()); err != nil {
		return err
	}
	return os.Rename(l.file.Name(), l.name)
}

func readLedger(name string, visit func(lifetimeChanges int64, b batch) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	var lifetimeChanges int64
	for err = decoder.Decode(&lifetimeChanges); err == nil; {
		var b batch
		if err = decoder.Decode(&b); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(lifetimeChanges, b)
		}
	}
	return err
}
