//go:build integration

package migration

import (
	"fmt"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// shortenGrace says what the operator would of a pod that is deleted with a grace period of 1 s.
func (n *node) shortenGrace() {
	_, err := n.znodes.Create(n.claim()+"/grace-periods", fmt.Appendf(nil, `{%q: 1}`, n.address()), 0, zk.WorldACL(zk.PermAll))
	require.NoError(n, err)
}

func TestALeaverGivesUpBeforeItsGracePeriodEnds(t *testing.T) {
	t.Parallel()
	lab := newLab(t)
	t.Run("before its switch", func(t *testing.T) {
		t.Parallel()
		st := lab.newScene(t).holdAt(agentapi.Leave, "after-Copying")
		st.mover.shortenGrace()
		st.mover.awaitEnd()
		outcomes := st.awaitSettled(st.peers...)
		require.Len(t, outcomes, 1)
		assert.Contains(t, outcomes[0].Failure, "grace period of 1 s")
		wrong, _ := st.checker.Audit()
		assert.Empty(t, wrong)
	})
	for name, test := range map[string]struct {
		direction agentapi.Direction
		point     string
	}{"but not after it": {agentapi.Leave, "before-Verifying"}, "and a joiner never": {agentapi.Join, "after-Copying"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			st := lab.newScene(t).holdAt(test.direction, test.point)
			st.mover.shortenGrace()
			st.mover.resume(test.point)
			if test.direction == agentapi.Join {
				st.peers = append(st.peers, st.mover)
			}
			st.awaitHandedOver(st.peers...)
		})
	}
}
