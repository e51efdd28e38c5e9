package cachenode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutScrubExtension(t *testing.T) {
	command := "memcached -X /a/ascii_scrub.so -X /a/other.so -X/b/ascii_scrub.so -t 4"
	assert.Equal(t, strings.Fields("memcached -X /a/other.so -t 4"), withoutScrubExtension(strings.Fields(command)))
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
