//go:build integration

package registry_test

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

const (
	replicatedList       = "/arcus_repl/cache_list/code"
	master, slave, other = "g0^M^127.0.0.1:1-a", "g0^S^127.0.0.2:1-b", "g1^M^127.0.0.3:1-c"
)

var members = []registry.Node{{Name: "a:1", Group: "g0"}, {Name: "b:1", Group: "g0"}, {Name: "c:1", Group: "g1"}}

// replicatedByAgents lays out two groups as their agents leave them.
func (s *scene) replicatedByAgents() registry.Claim {
	claim := s.replicated()
	_, err := claim.Register(s.Context(), members)
	require.NoError(s, err)
	s.znodes.Add(s, groups+"/g0/record", groups+"/g1/record", replicatedList+"/"+master, replicatedList+"/"+slave, replicatedList+"/"+other)
	return claim
}

func keepsTheLayout(s *scene) {
	claim := s.replicatedByAgents()
	read := func() registry.Handovers {
		seen, err := claim.Handovers(s.Context())
		require.NoError(s, err)
		return seen
	}
	layout := func(groups int32) *agentapi.Layout {
		return &agentapi.Layout{Groups: groups, NodesPerGroup: 2, Migration: &agentapi.Migration{TimeLimitSeconds: 5}}
	}
	s.znodes.Add(s, claimPath+"/layout", claimPath+"/ownership") // Neither holds JSON.
	require.ErrorContains(s, read().OwnershipDamage, "ownership is damaged")
	require.NoError(s, claim.SetLayout(s.Context(), read(), layout(3)))
	assert.Equal(s, layout(3), read().Layout)

	before, stranger := s.znodes.LastWrite(s, "/"), registry.Claim{Service: claim.Service, Owner: "another"}
	require.NoError(s, claim.SetLayout(s.Context(), read(), layout(3)))
	require.NoError(s, stranger.SetLayout(s.Context(), read(), layout(4)))
	require.NoError(s, stranger.RemoveOwnership(s.Context()))
	assert.Equal(s, before, s.znodes.LastWrite(s, "/"))
	require.NoError(s, claim.RemoveOwnership(s.Context()))
	assert.Equal(s, []string{"layout"}, s.znodes.List(s, claimPath))
}

func vacatesOnlyADesertedGroup(s *scene) {
	claim := s.replicatedByAgents()
	vacate := func(group string, isGone func(registry.Entry) bool) bool {
		vacated, err := claim.VacateIfDeserted(s.Context(), group, func(entry registry.Entry) (bool, error) { return isGone(entry), nil })
		require.NoError(s, err)
		return vacated
	}
	all := func(registry.Entry) bool { return true }
	s.znodes.AddEphemeral(s, replicatedList+"/g2^M^127.0.0.4:1-enterprise")
	before := s.znodes.List(s, replicatedList)
	assert.False(s, vacate("g2", all))
	assert.False(s, vacate("g0", func(entry registry.Entry) bool { return entry == master }))
	assert.False(s, vacate("g0", func(registry.Entry) bool {
		_, err := s.znodes.Set(s.znodes.Chroot+groups+"/g0/record", nil, -1)
		return assert.NoError(s, err)
	}), "an agent has written meanwhile")
	require.NoError(s, claim.Remove(s.Context(), slave, 0))
	assert.Equal(s, before, s.znodes.List(s, replicatedList))

	assert.True(s, vacate("g0", all))
	assert.False(s, vacate("g0", all))
	ring, err := claim.Ring(s.Context())
	require.NoError(s, err)
	require.Len(s, ring, 3)
	assert.True(s, ring[0].IsVacancy())
	locator := registry.NewLocator(ring[:1])
	assert.Equal(s, []string{"g0", ""}, []string{locator.Owner("key"), string(locator.Writer("key"))})

	holder, err := claim.Holder(s.Context())
	require.NoError(s, err)
	assert.False(s, holder.Serving)
	assert.Equal(s, []registry.Entry{other}, holder.Listed)
}

func dissolvesRemovedGroups(s *scene) {
	claim := s.replicatedByAgents()
	_, err := claim.Register(s.Context(), members[2:])
	require.NoError(s, err)
	assert.Equal(s, []string{other}, s.znodes.List(s, replicatedList))
	assert.Equal(s, []string{groups + "/g1/record"}, s.znodes.Leaves(s, groups))

	claim = s.replicatedByAgents()
	_, err = claim.VacateIfDeserted(s.Context(), "g0", func(registry.Entry) (bool, error) { return true, nil })
	require.NoError(s, err)
	kept, err := claim.Withdraw(s.Context(), func(entry registry.Entry) bool { return entry == other })
	require.NoError(s, err)
	assert.Empty(s, kept)
	assert.Len(s, s.znodes.Leaves(s, "/arcus_repl"), 4, "only what all services share")
}
