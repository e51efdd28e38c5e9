package plan

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

func migrationFeature(seen Observation) *status.Feature {
	return &status.Feature{
		Type: arcusv1.ConditionMigrationActive, Wanted: seen.Spec.Cache.Spec.Migration.IsEnabled(),
		Obstacle: seen.Spec.topology.migrationObstacle(seen), Remark: shortGracePeriod(seen),
	}
}

// shortGracePeriod says which pod a drain would cut short, or is nil.
func shortGracePeriod(seen Observation) *status.Cause {
	for _, pod := range seen.Fleet.Pods {
		if lacksGrace(seen.Spec, pod) && !pod.Terminating() {
			return status.Because(arcusv1.ReasonShortGracePeriod,
				"a drain leaves pod %s only %s to copy its keys, because its grace period is %d s: "+
					"\"kubectl arcus restart\" keeps the keys, and makes pods with the period that spec.migration needs",
				pod.Name, agentapi.TimeToSwitch(pod.GraceSeconds()), pod.GraceSeconds())
		}
	}
	return nil
}

// currentHandover returns the one that has the record, with its agent's newer figures, or nil. Until it is over, old
// values may be about.
func currentHandover(seen Observation) *agentapi.Handover {
	handovers := seen.Current().Handovers
	if handovers == nil || handovers.Record == nil || seen.Fleet.Count() == 0 {
		return nil
	}
	for _, pod := range seen.Fleet.Pods {
		if pod.Agent != nil && pod.Agent.Handover != nil && pod.Agent.Handover.ID == handovers.Record.ID {
			return pod.Agent.Handover
		}
	}
	return handovers.Record
}

func (plain) handover(seen Observation, _ nodes) *agentapi.Handover { return currentHandover(seen) }

func handoverProgress(seen Observation) *status.Cause {
	handover, verb := currentHandover(seen), "joins"
	switch {
	case handover == nil:
		return nil
	case handover.Step == agentapi.Purging:
		return status.Because(arcusv1.ReasonMigrating,
			"purging what the failed hand-over of pod %s left; each node in the ring has to answer", podOf(handover.Host))
	case handover.Direction == agentapi.Leave:
		verb = "leaves"
	}
	return status.Because(arcusv1.ReasonMigrating, "pod %s %s: %s, %d%% copied, %d keys",
		podOf(handover.Host), verb, handover.Step, handover.Percent, handover.Moved.Keys)
}

func migrationStatus(seen Observation, all nodes, last *registry.Outcome) *arcusv1.MigrationStatus {
	switch current, before := seen.Spec.topology.handover(seen, all), seen.Spec.Cache.Status.Migration; {
	case current != nil:
		return showHandover(current)
	case last != nil:
		ended := showHandover(&last.Handover)
		if ended.Step, ended.EndTime = "Failed", new(metav1.NewTime(last.Ended.Truncate(time.Second))); last.Failure == "" {
			ended.Step, ended.Percent = "Done", 100
		}
		return ended
	case seen.Current().Handovers != nil && before != nil && before.EndTime == nil:
		return nil // It is over, and how it ended is not known.
	default:
		return before.DeepCopy()
	}
}

func showHandover(handover *agentapi.Handover) *arcusv1.MigrationStatus {
	return &arcusv1.MigrationStatus{
		Pod: podOf(handover.Host), Direction: string(handover.Direction), Step: string(handover.Step), Percent: handover.Percent,
		KeysMoved: handover.Moved.Keys, KeysSkipped: handover.Skipped.Keys, KeysInvalidated: handover.Invalidated.Keys,
		FromGroups: handover.FromGroups, ToGroups: handover.ToGroups, WindowMillis: handover.WindowMillis, Failure: handover.Failure,
	}
}

// HandedOver returns the Event for a hand-over that has ended.
func HandedOver(ended agentapi.Handover) (eventType string, event *status.Cause) {
	if ended.FromGroups > 0 {
		return moveEnded(ended)
	}
	kind, pod := strings.ToLower(string(ended.Direction)), podOf(ended.Host)
	if ended.Failure != "" {
		return corev1.EventTypeWarning, status.Because("HandoverFailed", "The %s of pod %s goes without its keys: %s", kind, pod, ended.Failure)
	}
	return corev1.EventTypeNormal, status.Because("HandedOver",
		"The %s of pod %s moved %d keys, skipped %d and invalidated %d; old values could be read for %d ms",
		kind, pod, ended.Moved.Keys, ended.Skipped.Keys, ended.Invalidated.Keys, ended.WindowMillis)
}
