package gateway

import (
	"bytes"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func createRequest(acl ...zk.ACL) []byte {
	frame := encoder{}.number(7).number(opCreate).text("/a").text("64MB").number(len(acl))
	for _, entry := range acl {
		frame = frame.number(int(entry.Perms)).text(entry.Scheme).text(entry.ID)
	}
	return frame.number(zk.FlagEphemeral)
}

var closed = append(zk.WorldACL(zk.PermRead), zk.DigestACL(zk.PermAll, "cache", "password")...)

func TestOnlyTheACLOfARequestIsReplaced(t *testing.T) {
	open := createRequest(zk.WorldACL(zk.PermAll)...)
	assert.Equal(t, createRequest(closed...), withACL(open, closed))
	assert.Equal(t, open[:30], withACL(open[:30], closed))
}

func TestAFrameThatIsTooLargeIsNotRead(t *testing.T) {
	_, err := readFrame(bytes.NewReader(encoder{}.number(maxFrameSize + 1)))
	require.ErrorIs(t, err, errFrameTooLarge)
}

func TestOnlyTheZnodesOfUsersAreAnswered(t *testing.T) {
	auth := &agentapi.Auth{Users: []agentapi.User{{Name: "app"}}}
	for name, want := range map[string]bool{
		"/arcus_acl/users/app": true, "/arcus_acl/users/app/authPassword": true, "/arcus_acl/users/app/other": false, "/arcus_acl/users/late": false,
	} {
		_, _, exists := lookUp(auth, name)
		assert.True(t, readsUsers(opGetData, name), name)
		assert.Equal(t, want, exists, name)
	}
	for _, name := range []string{"/arcus/cache_list/arcus_acl_mapping/entry", "/arcus_acl/usersOfOthers", "/"} {
		assert.False(t, readsUsers(opGetData, name), name)
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(createRequest(closed...))
	f.Add([]byte(encoder{}.number(1).number(opGetChildren).text(groupPath)))
	auth := &agentapi.Auth{Users: []agentapi.User{{Name: "app"}}}
	f.Fuzz(func(t *testing.T, frame []byte) {
		original := bytes.Clone(frame)
		request, _ := parseRequest(frame)
		replaced := withACL(frame, closed)
		assert.Equal(t, original, frame)
		assert.Equal(t, replaced, withACL(replaced, closed))
		if readsUsers(request.op, request.path) {
			assert.Equal(t, request.xid, (&decoder{rest: answerRead(auth, request, request.path)}).number())
		}
	})
}
