package plan

import (
	"cmp"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// Instructions are what the agents read in ZooKeeper.
type Instructions struct {
	// Migration is nil unless keys are to be handed over.
	Migration *agentapi.Migration
	// GracePeriods lets the agents that have too little time give up early. The kubelet tells a terminating pod nothing.
	GracePeriods map[string]int64
	// Layout is nil unless the cache has groups.
	Layout *agentapi.Layout
	// RemoveOwnership is true once a cache has stopped, so that its next start has no keys to move.
	RemoveOwnership bool
}

// wantedMigration returns nil unless the spec asks for it.
func wantedMigration(spec Spec) *agentapi.Migration {
	wanted := spec.Cache.Spec.Migration
	if !wanted.IsEnabled() {
		return nil
	}
	return &agentapi.Migration{BytesPerSecond: int64(wanted.RateLimitKBPerSecond) << 10, TimeLimitSeconds: wanted.WithDefaults().TimeLimitSeconds}
}

// nodesHandOver reports whether each node that joins or leaves is to take its keys along.
func (s Spec) nodesHandOver() bool {
	return s.Cache.Spec.Migration.IsEnabled() && s.topology.nodesHandOver()
}

func (plain) instructions(seen Observation, _ nodes) Instructions {
	spec, given := seen.Spec, Instructions{GracePeriods: map[string]int64{}}
	// An agent knows only its own server, and would try to hand keys to one that cannot take part.
	if spec.Replicas > 0 && spec.Ensemble.Chroot == "" && unableServer(seen.Fleet) == nil {
		given.Migration = wantedMigration(spec)
	}
	for _, pod := range seen.Fleet.Pods {
		if address := pod.CacheAddress(); address != "" && lacksGrace(spec, pod) {
			given.GracePeriods[address] = pod.GraceSeconds()
		}
	}
	return given
}

func (plain) migrationObstacle(seen Observation) *status.Cause {
	return handoverObstacle(seen.Spec, seen.Fleet)
}

func (grouped) migrationObstacle(seen Observation) *status.Cause {
	if knownReplicator(seen, judgeNodes(seen)) != agentapi.ByServer {
		return nil
	}
	return status.Because(arcusv1.ReasonNotWithEnterprise,
		"no keys move between the groups of ARCUS Enterprise: remove spec.migration, or create a cache with the open-source server")
}

// handoverObstacle returns why nodes join and leave without their keys whatever the spec says, or nil.
func handoverObstacle(spec Spec, f *fleet.Fleet) *status.Cause {
	if spec.Ensemble.Chroot != "" {
		return status.Because(arcusv1.ReasonEnsembleHasChroot,
			"a server that was filled outside the ring cannot join under a chroot, so no keys move: use spec.zookeeperServers without one")
	}
	return cmp.Or(unableServer(f), f.RequireAgent(agentapi.KeyMigration, "spec.migration"))
}

// unableServer goes by what the servers report, not by their images or arguments.
func unableServer(f *fleet.Fleet) *status.Cause {
	for _, pod := range f.Pods {
		switch {
		case pod.Agent == nil:
		case pod.Agent.TooOldToMigrate:
			return status.Because(arcusv1.ReasonServerTooOld,
				"the server of pod %s cannot list its keys, so none move: set spec.image.name to ARCUS 1.13.4 or later", pod.Name)
		case pod.Agent.NoCAS:
			return status.Because(arcusv1.ReasonNoCAS, "the server of pod %s runs without CAS, so copies cannot be compared and no keys move: "+
				"remove -C or use_cas=false from spec.configuration.extraArgs", pod.Name)
		}
	}
	return nil
}

// lacksGrace reports whether a pod would be killed before a hand-over's time is up. It was then made under other settings
// of migration, or deleted with a shorter grace period.
func lacksGrace(spec Spec, pod *fleet.Pod) bool {
	return spec.nodesHandOver() && pod.Exists() &&
		pod.GraceSeconds() < int64(spec.Cache.Spec.Migration.WithDefaults().TimeLimitSeconds)+agentapi.SecondsAfterSwitch
}
