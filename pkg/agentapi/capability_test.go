package agentapi

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func statusFrom(t *testing.T, answer string) (status Status) {
	require.NoError(t, json.Unmarshal([]byte(answer), &status))
	return status
}

func TestAnAgentThatStatesNothingHasTheFirstCapabilities(t *testing.T) {
	released := statusFrom(t, `{"version": 1, "phase": "Joined", "restarts": 0}`)
	first := []Capability{"LiveTuning", "KeyMigration", "LoadFigures", "ServerMetrics", "EnterpriseReplication", "EnsembleMembership", "EnsembleBackup"}
	for _, capability := range first {
		assert.True(t, released.Can(capability), capability)
	}
	assert.Len(t, firstCapabilities, len(first))
	assert.False(t, released.Can("Later"))
	assert.Subset(t, Capabilities(), first)
}

func TestAnAgentHasWhatItStates(t *testing.T) {
	status := statusFrom(t, `{"capabilities": ["LoadFigures", "Later"]}`)
	assert.Equal(t, []bool{true, true, false}, []bool{status.Can(LoadFigures), status.Can("Later"), status.Can(KeyMigration)})
}
