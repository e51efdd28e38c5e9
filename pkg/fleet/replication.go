package fleet

import (
	"time"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// AgentReplicates reports whether new pods get an agent with agentapi.OpenSourceReplication, in the way of AgentHeedsGrace.
func (f *Fleet) AgentReplicates() bool {
	return f.chosen.Agent == f.offered.Agent || f.remembered(resources.ReplicatesAnnotation) != ""
}

// Replicator returns who replicates a pod's server, or "" if its agent has not said.
func (p *Pod) Replicator() agentapi.Replicator {
	switch {
	case p.Agent == nil:
		return ""
	case p.Agent.Role != "" && !p.Agent.Can(agentapi.OpenSourceReplication):
		return agentapi.ByServer
	}
	return p.Agent.ReplicatedBy
}

// Diagnose is that of the pod, with the cure for an agent that is too old, which depends on the whole fleet. It follows
// ChooseImages and AskAgents.
func (f *Fleet) Diagnose(pod *Pod, now time.Time) *status.Cause {
	cause := pod.Diagnose(now)
	if cause == nil || cause.Reason != arcusv1.ReasonNotEnterprise || pod.Agent.Can(agentapi.OpenSourceReplication) {
		return cause
	}
	lack := f.RequireAgent(agentapi.OpenSourceReplication, "spec.replication with the open-source ARCUS "+pod.Agent.OpenSourceVersion)
	return status.Because(cause.Reason, "%s", lack.Message)
}

// cannotReplicate explains an agent that does not start its open-source server.
func (p *Pod) cannotReplicate() *status.Cause {
	if !p.Agent.Can(agentapi.OpenSourceReplication) {
		return status.Because(arcusv1.ReasonNotEnterprise,
			"pod %s has the open-source ARCUS %s, which only a newer agent can replicate", p.Name, p.Agent.OpenSourceVersion)
	}
	return status.Because(arcusv1.ReasonNotEnterprise, "pod %s has the open-source ARCUS %s, which is too old to be replicated: "+
		"set spec.image.name to ARCUS %s or later", p.Name, p.Agent.OpenSourceVersion, agentapi.OldestMirroredVersion)
}
