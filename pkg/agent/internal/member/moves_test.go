package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func TestTheOutcomeOfAMove(t *testing.T) {
	moving := agentapi.Ownership{Epoch: 4, From: 3, To: 2, Migration: &agentapi.Migration{TimeLimitSeconds: 60}, Ready: []agentapi.Receipt{
		{Group: 0, Moved: agentapi.Tally{Keys: 5, Bytes: 50}}, {Group: 1, Moved: agentapi.Tally{Keys: 7, Bytes: 70}},
	}}
	done, givenUp := agentapi.Ownership{Epoch: 5, From: 2, To: 2}, agentapi.Ownership{Epoch: 5, From: 3, To: 3}

	want := agentapi.Handover{ID: "move-4", Direction: agentapi.Leave, FromGroups: 3, ToGroups: 2}
	want.Moved = agentapi.Tally{Keys: 12, Bytes: 120}
	assert.Equal(t, &want, outcomeOf(moving, done))
	assert.Contains(t, outcomeOf(moving, givenUp).Failure, "changed again")
	assert.Nil(t, outcomeOf(moving, moving))
	assert.Nil(t, outcomeOf(givenUp, moving))

	moving.Ready[0].Lacking = 1
	require.Contains(t, outcomeOf(moving, done).Failure, "time limit of 60 s")
	moving.Migration = nil
	assert.Nil(t, outcomeOf(moving, done))
}
