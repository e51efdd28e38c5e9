package resources

import "github.com/arcus-operator/arcus-operator/pkg/agentapi"

// HeedsGraceAnnotation is on the pods whose agent has agentapi.GracePeriods, and in their template.
const HeedsGraceAnnotation = "jam2in.com/heeds-grace-period"

const (
	// A minute of scrubbing, and the waits for ZooKeeper, for clients and for the server.
	plainLeaveSeconds = 120
	longestTimeLimit  = 3600
)

// GraceSeconds is how long a node needs to leave under the present spec. It is no longer than that, because Karpenter
// deletes a pod past its budget if the pod's grace period exceeds the node's.
func (m Memcached) GraceSeconds() int64 {
	switch spec := m.Cache.Spec; {
	case m.Grouped: // A master first waits this long for a slave to be filled.
		return int64(spec.Replication.WithDefaults().SyncSeconds) + plainLeaveSeconds
	case !m.AgentHeedsGrace:
		// Migration can be switched on while the pod runs, and this agent would carry on until it is killed.
		return longestTimeLimit + agentapi.SecondsAfterSwitch
	case spec.Migration.IsEnabled():
		return int64(spec.Migration.WithDefaults().TimeLimitSeconds) + agentapi.SecondsAfterSwitch
	}
	return plainLeaveSeconds
}
