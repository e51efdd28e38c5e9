package zookeeper

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
)

func TestADiskThatIsNotReadYetDoesNotCountAsEmpty(t *testing.T) {
	pod := &fleet.Pod{Agent: &agentapi.Status{Phase: agentapi.Starting}}
	p := &pass{fleet: &fleet.Fleet{Pods: []*fleet.Pod{pod}}}
	assert.False(t, p.members().Stranded())
	assert.Equal(t, "Down", roleOf(pod))

	pod.Agent.Member.ID = 1
	assert.True(t, p.members().Stranded())
	assert.Equal(t, "Empty", roleOf(pod))
}
