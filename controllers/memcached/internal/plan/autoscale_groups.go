package plan

import (
	"fmt"
	"math"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
)

// isEnterprise goes by the status, since the size is chosen before any agent is asked.
func isEnterprise(cache *arcusv1.ArcusMemcached) bool {
	return cache.Spec.Replication != nil && cache.Status.ReplicatedBy == string(agentapi.ByServer)
}

// awaitsEdition is true while it is not known whether even the bounds apply.
func awaitsEdition(cache *arcusv1.ArcusMemcached) bool {
	return cache.Spec.Replication != nil && cache.Status.ReplicatedBy == ""
}

// unitOf returns what the size counts.
func unitOf(cache *arcusv1.ArcusMemcached) string {
	if cache.Spec.Replication != nil {
		return "groups"
	}
	return "nodes"
}

// coresOf returns how many a server can use, and how many it and its front can use together, or 0 without a front.
func coresOf(cache *arcusv1.ArcusMemcached) (server, withFront float64) {
	limit := math.Inf(1)
	if cpu := cache.Spec.Resources.Limits.Cpu(); !cpu.IsZero() {
		limit = cpu.AsApproximateFloat64()
	}
	if cache.Spec.Replication == nil {
		return min(float64(cache.Spec.Configuration.Threads), limit), 0
	}
	// The front has one thread, and its shared connection keeps one of the server's busy.
	return min(1, limit), min(2, limit)
}

// Demand returns the part of a sample that shows what clients ask for. With groups that is the figures of each master
// whose group owns keys, under a name that changes when a member joins or changes its role. So no rate is taken across a
// change of master, or across a fill, which counts in the master's figures.
func Demand(seen Observation, sample autoscale.Sample) autoscale.Sample {
	if seen.Spec.Cache.Spec.Replication == nil {
		return sample
	}
	all, masters := judgeNodes(seen), map[string]agentapi.Figures{}
	for _, group := range groupsOf(seen, all, seen.Spec.Replicas) {
		master, led := group.Master()
		if !led || group.Number >= seen.Spec.Replicas || !master.Exists {
			continue
		}
		var name []byte
		for _, member := range group.Members {
			if n := all.at(member.Ordinal); n.Exists() && n.Agent != nil {
				name = fmt.Appendln(name, n.Object.UID, member.Role, n.Agent.JoinedAt.Unix())
			}
		}
		if figures, answered := sample.Nodes[string(all.at(master.Ordinal).Object.UID)]; answered {
			masters[string(name)] = figures
		}
	}
	return autoscale.Sample{At: sample.At, Nodes: masters}
}

// isFinishingMove is true while groups purge what they have given away, which counts in the masters' figures.
func isFinishingMove(seen Observation, all nodes) bool {
	if seen.Spec.Cache.Spec.Replication == nil {
		return false
	}
	purging, failing := purges(seen, all)
	return purging != nil && failing == nil
}
