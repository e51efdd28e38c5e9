package kube

import (
	"slices"

	"github.com/stretchr/testify/assert"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// AwaitDemoted waits until the pod of a former master is a slave, and its cache is Ready.
func AwaitDemoted(cache *Cache, pod string) {
	cache.In.Helper()
	rig.Await(cache.In, func(c *assert.CollectT) {
		status := cache.Get(c).Status
		isSlave := slices.ContainsFunc(status.Groups, func(g arcusv1.ReplicationGroup) bool { return slices.Contains(g.Slaves, pod) })
		assert.True(c, isSlave, "%v: %s", status.Groups, status.Message)
	})
	cache.AwaitReady()
}
