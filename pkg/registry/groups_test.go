//go:build integration

package registry_test

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const groups = "/arcus_repl/group_list/code"

func (s *scene) replicated() registry.Claim {
	claim := s.claim("owner")
	claim.Replicated = true
	return claim
}

// The layout is that of arcusctl.
func laysOutGroups(s *scene) {
	claim, nodes := s.replicated(), []registry.Node{{Name: "a-0:1", Group: "g0"}, {Name: "a-1:1", Group: "g0"}, {Name: "b-0:1", Group: "g1"}}
	for _, nodes := range [][]registry.Node{nodes, nodes[:2]} {
		_, err := claim.Register(s.Context(), nodes)
		require.NoError(s, err)
	}
	assert.ElementsMatch(s, []string{
		"/arcus_operator/code", "/arcus_repl/cache_list/code", "/arcus_repl/client_list/code", groups + "/g0",
		"/arcus_repl/cache_server_mapping/a-0:1/code^g0^a-0:33533", "/arcus_repl/cache_server_mapping/a-1:1/code^g0^a-1:33533",
	}, s.znodes.Leaves(s, "/"))
	found, err := registry.Discover(s.Context(), claim.Session, "code")
	require.NoError(s, err)
	assert.True(s, found.Replicated)

	assert.Empty(s, s.release(claim))
	assert.ElementsMatch(s, []string{
		"/arcus_operator", "/arcus_repl/cache_list", "/arcus_repl/client_list", "/arcus_repl/group_list", "/arcus_repl/cache_server_mapping",
	}, s.znodes.Leaves(s, "/"))
}

func leavesOtherGroupsAlone(s *scene) {
	s.znodes.Add(s, groups+"/g1", "/arcus_repl/cache_server_mapping/theirs:1/code^g1^theirs:2")
	claim := s.replicated()
	_, err := claim.Register(s.Context(), []registry.Node{{Name: "a:1", Group: "g0"}, {Name: "b:1", Group: "g1"}})
	require.ErrorContains(s, err, groups+"/g1 was not made by this operator")
	assert.Len(s, s.release(claim), 2, "their node needs the lists")
	assert.Equal(s, []string{"g1"}, s.znodes.List(s, groups))
}

func clearsADeadMembersSeat(s *scene) {
	const dead = "g0^M^127.0.0.1:1-a"
	other := rig.OpenZnodes(s, s.address, zookeeper.DialDirect)
	s.znodes.Add(s, groups+"/g0", "/arcus_repl/cache_list/code")
	s.znodes.AddEphemeral(s, "/arcus_repl/cache_list/code/"+dead)
	s.znodes.AddEphemeral(s, groups+"/g0/whatever it is called")
	other.AddEphemeral(s, groups+"/g0/survivor")
	require.NoError(s, s.replicated().Remove(s.Context(), dead, s.znodes.SessionID()))
	assert.ElementsMatch(s, []string{"/arcus_repl/cache_list/code", groups + "/g0/survivor"}, s.znodes.Leaves(s, "/"))
}
