package cachenode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutEnterpriseOption(t *testing.T) {
	for command, want := range map[string]string{
		"memcached -t 4": "memcached -t 4",
		"memcached -e replication_config_file=/a/b":               "memcached",
		"memcached -e use_cas=true;replication_config_file=/a -v": "memcached -e use_cas=true -v",
	} {
		assert.Equal(t, strings.Fields(want), withoutEnterpriseOption(strings.Fields(command)))
	}
}
