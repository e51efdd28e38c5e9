package clusternet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadings(t *testing.T) {
	for host, want := range map[string][]serviceName{
		"zk":                        {{"", "zk", "here"}},
		"a.b":                       {{"a", "b", "here"}, {"", "a", "b"}},
		"zk.infra.svc":              {{"", "zk", "infra"}},
		"zk-0.zk.infra.svc.domain.": {{"zk-0", "zk", "infra"}},
		"one.two.three.four":        nil,
	} {
		assert.Equal(t, want, readings(host, "here", "domain"), host)
	}
}

func TestDependsOnNamespace(t *testing.T) {
	for address, want := range map[string]bool{
		"zk:1": true, "zk-0.zk:1": true, "zk.infra.svc:1": false, "zk.:1": false, "localhost:1": false, "127.0.0.1:1": false,
	} {
		assert.Equal(t, want, DependsOnNamespace(address), address)
	}
}
