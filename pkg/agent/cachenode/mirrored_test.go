package cachenode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsOlder(t *testing.T) {
	for version, want := range map[string]bool{"1.11.7": true, "1.9.0": true, "1.15.0": false, "1.16.1-unknown": false, "2.0.0": false, "UNKNOWN": false} {
		assert.Equal(t, want, isOlder(version, "1.15.0"), version)
	}
}

func TestWithoutEnterpriseOption(t *testing.T) {
	for command, want := range map[string]string{
		"memcached -t 4": "memcached -t 4",
		"memcached -e replication_config_file=/a/b":               "memcached",
		"memcached -e use_cas=true;replication_config_file=/a -v": "memcached -e use_cas=true -v",
	} {
		assert.Equal(t, strings.Fields(want), withoutEnterpriseOption(strings.Fields(command)))
	}
}
