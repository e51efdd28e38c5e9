//go:build e2e

package nodes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

func TestACacheAndItsOwnEnsembleComeUpWhereAllNodesAreTainted(t *testing.T) {
	s := newScene(t)
	pool := nodes[1:]
	t.Cleanup(func() {
		s.Kubectl("taint", "nodes", "--all", "dedicated-")
		s.Kubectl("label", "nodes", "--all", "pool-")
	})
	s.Kubectl("taint", "nodes", "--all", "dedicated=cache:NoSchedule")
	s.Kubectl("label", "nodes", pool[0], pool[1], "pool=cache")

	s.Kubectl("apply", "-f", "../../examples/dedicated-nodes.yaml")
	own := s.Ensemble(s.cache.Name)
	s.cache.AwaitReady()
	assert.Equal(t, "3/3", own.AwaitReady().Status.Ready)
	assert.Subset(t, pool, nodesOf(append(s.cache.Pods(t), own.Pods(t)...)))

	t.Log("an ensemble that tolerates nothing has nowhere to go")
	s.zk.Create(asItComes).AwaitFault(arcusv1.ReasonUnschedulable, "taint")
}
