package registry

import (
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
)

func TestWhatOthersMayDoToAZnode(t *testing.T) {
	const register = zk.PermRead | zk.PermCreate | zk.PermDelete
	for name, want := range map[string][2]int32{
		"/":                                      {zk.PermAll, zk.PermRead},
		"/arcus/cache_list":                      {zk.PermAll, zk.PermRead},
		"/arcus_operator":                        {zk.PermAll, zk.PermRead},
		"/arcus/cache_server_log/2026":           {zk.PermAll, zk.PermAll},
		"/arcus/client_list/shop":                {register, register},
		"/arcus_repl/client_list/shop":           {register, register},
		"/arcus/cache_list/shop/entry":           {zk.PermRead, zk.PermRead},
		"/arcus/cache_server_mapping/pod:11211":  {zk.PermRead, zk.PermRead},
		"/arcus_repl/group_list/shop/g0/record":  {zk.PermRead, zk.PermRead},
		"/arcus_operator/shop/staging-pod/arcus": {zk.PermRead, zk.PermRead},
	} {
		assert.Equal(t, want, [2]int32{rightsOfOthers(name, false), rightsOfOthers(name, true)}, name)
	}
}
