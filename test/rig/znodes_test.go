//go:build integration

package rig

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func TestZnodesOutlastAServerThatNeverAnswers(t *testing.T) {
	proxy := StartProxy(t, StartZooKeeper(t).Server)
	proxy.CutAndIgnoreNext()
	znodes := OpenZnodes(t, zookeeper.Address{Servers: []string{proxy.Address}}, zookeeper.DialDirect)
	znodes.AddEphemeral(t, "/own")

	proxy.CutAndIgnoreNext()
	Await(t, func(c *assert.CollectT) { assert.NotNil(c, znodes.Stat(c, "/own")) })
}
