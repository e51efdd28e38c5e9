package arcus

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsOlder(t *testing.T) {
	for version, want := range map[string]bool{"1.11.7": true, "1.9.0": true, "1.15.0": false, "1.16.1-unknown": false, "2.0.0": false, "UNKNOWN": false} {
		assert.Equal(t, want, IsOlder(version, "1.15.0"), version)
	}
}

func TestLacksUsers(t *testing.T) {
	const sasl = "\n-S            Require SASL authentication\n"
	for usage, want := range map[string]bool{
		"arcus-memcached 1.16.1" + sasl:   false,
		"arcus-memcached 0.12.1-E" + sasl: false,
		"arcus-memcached 1.16.1\n-s file": true,
		"arcus-memcached 1.15.0" + sasl:   true,
		"":                                false,
	} {
		assert.Equal(t, want, lacksUsers(usage), usage)
	}
}
