package handover

import (
	"errors"
	"slices"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// A server can evict none of the items of a "gets" until the whole reply has been taken, which a rate limit delays. So one
// asks for about this many bytes at most, and for this share of the items.
const (
	bytesPerRead = 1 << 20
	sharePerRead = 64
)

var errNoCAS = errors.New("the server gives its values no CAS, so a copy cannot be compared with its original")

// keysPerRead goes by the average item, since a scan finds keys in no order of size.
func keysPerRead(stats arcus.Stats) int {
	items := stats.Int("curr_items")
	return int(max(1, min(items/sharePerRead, items*bytesPerRead/max(1, stats.Int("bytes")))))
}

// values visits those of the keys that hold a key-value item on the source.
func (l *lane) values(keys []string, visit func(index int, value arcus.Value) error) error {
	var first int
	for some := range slices.Chunk(keys, l.keysPerRead) {
		err := l.source.Values(some, func(i int, value arcus.Value) error {
			if value.CAS == 0 {
				return errNoCAS
			}
			return visit(first+i, value)
		})
		if err != nil {
			return err
		}
		first += len(some)
	}
	return nil
}
