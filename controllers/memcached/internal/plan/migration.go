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
	// Retiring names the groups whose last member is to take them out of the ring, in byte order.
	Retiring []string
}

func instructions(seen Observation) Instructions {
	spec, wanted := seen.Spec, seen.Spec.Cache.Spec.Migration
	given := Instructions{GracePeriods: map[string]int64{}, Retiring: spec.topology.retiring(seen)}
	// An agent knows only its own server, and would try to hand keys to one that cannot take part.
	if wanted.IsEnabled() && spec.Replicas > 0 && spec.Ensemble.Chroot == "" && unableServer(seen.Fleet) == nil {
		given.Migration = &agentapi.Migration{
			BytesPerSecond: int64(wanted.RateLimitKBPerSecond) << 10, TimeLimitSeconds: wanted.WithDefaults().TimeLimitSeconds,
		}
	}
	for _, pod := range seen.Fleet.Pods {
		if address := pod.CacheAddress(); address != "" && lacksGrace(spec, pod) {
			given.GracePeriods[address] = pod.GraceSeconds()
		}
	}
	return given
}

// migrationObstacle returns why nodes join and leave without their keys whatever the spec says, or nil.
func migrationObstacle(spec Spec, f *fleet.Fleet) *status.Cause {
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
	migration := spec.Cache.Spec.Migration
	return migration.IsEnabled() && pod.Exists() &&
		pod.GraceSeconds() < int64(migration.WithDefaults().TimeLimitSeconds)+agentapi.SecondsAfterSwitch
}
