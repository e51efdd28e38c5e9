package memcached

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// currentHandover returns the one that has the record, with its agent's newer figures, or nil. Until it is over, old
// values may be about.
func (p *pass) currentHandover() *agentapi.Handover {
	if p.handovers == nil || p.handovers.Record == nil || p.fleet.Count() == 0 {
		return nil
	}
	for _, pod := range p.fleet.Pods {
		if pod.Agent != nil && pod.Agent.Handover != nil && pod.Agent.Handover.ID == p.handovers.Record.ID {
			return pod.Agent.Handover
		}
	}
	return p.handovers.Record
}

func podOf(handover *agentapi.Handover) string {
	pod, _, _ := strings.Cut(handover.Host, ".")
	return pod
}

func describe(handover *agentapi.Handover) string {
	verb := "joins"
	if handover.Direction == agentapi.Leave {
		verb = "leaves"
	}
	if handover.Step == agentapi.Purging {
		return fmt.Sprintf("purging what the failed hand-over of pod %s left; each node in the ring has to answer", podOf(handover))
	}
	return fmt.Sprintf("pod %s %s: %s, %d%% copied, %d keys", podOf(handover), verb, handover.Step, handover.Percent, handover.Moved.Keys)
}

func migrationStatus(handover *agentapi.Handover) *arcusv1.MigrationStatus {
	return &arcusv1.MigrationStatus{
		Pod: podOf(handover), Direction: string(handover.Direction), Step: string(handover.Step), Percent: handover.Percent,
		KeysMoved: handover.Moved.Keys, KeysSkipped: handover.Skipped.Keys, KeysInvalidated: handover.Invalidated.Keys,
		WindowMillis: handover.WindowMillis, Failure: handover.Failure,
	}
}

func (p *pass) announceOutcome(outcome *agentapi.Handover, ended time.Time) {
	p.ended = migrationStatus(outcome)
	p.ended.EndTime = &metav1.Time{Time: ended.Truncate(time.Second)}
	kind := strings.ToLower(string(outcome.Direction))
	if outcome.Failure == "" {
		p.ended.Step, p.ended.Percent = "Done", 100
		p.event(corev1.EventTypeNormal, "HandedOver", "The %s of pod %s moved %d keys, skipped %d and invalidated %d; old values could be read for %d ms",
			kind, p.ended.Pod, outcome.Moved.Keys, outcome.Skipped.Keys, outcome.Invalidated.Keys, outcome.WindowMillis)
	} else {
		p.ended.Step = "Failed"
		p.event(corev1.EventTypeWarning, "HandoverFailed", "The %s of pod %s goes without its keys: %s", kind, p.ended.Pod, outcome.Failure)
	}
	countOutcome(p.cache, outcome, p.ended.Step)
}

func (p *pass) writeMigrationStatus() {
	s := &p.cache.Status
	if current := p.currentHandover(); current != nil {
		s.Migration = migrationStatus(current)
	} else if s.Migration = cmp.Or(p.ended, s.Migration); s.Migration != nil && s.Migration.EndTime == nil && p.handovers != nil {
		s.Migration = nil // Its outcome was taken by a pass that did not get to write the status.
	}

	if !p.cache.Spec.Migration.IsEnabled() {
		meta.RemoveStatusCondition(&s.Conditions, arcusv1.ConditionMigrationActive)
		return
	}
	condition := metav1.Condition{
		Type: arcusv1.ConditionMigrationActive, Status: metav1.ConditionTrue, Reason: arcusv1.ReasonAsExpected, ObservedGeneration: p.cache.Generation,
	}
	if obstacle := p.migrationObstacle(); obstacle != nil {
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, obstacle.Reason, obstacle.Message
	}
	meta.SetStatusCondition(&s.Conditions, condition)
}
