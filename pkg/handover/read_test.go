package handover

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

func TestOneReadPinsFewItems(t *testing.T) {
	for name, test := range map[string]struct {
		items, bytes string
		want         int
	}{
		"an empty server":   {"0", "0", 1},
		"values of 75 KB":   {"8000", "614400000", 13},
		"values of 2 MB":    {"500", "1048576000", 1},
		"a small cache":     {"640", "64000", 10},
		"many small values": {"1000000", "170000000", 6168},
	} {
		assert.Equal(t, test.want, keysPerRead(arcus.Stats{"curr_items": test.items, "bytes": test.bytes}), name)
	}
}
