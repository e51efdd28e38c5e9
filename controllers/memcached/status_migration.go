package memcached

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/telemetry"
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

func endedStatus(outcome *registry.Outcome) *arcusv1.MigrationStatus {
	ended := migrationStatus(&outcome.Handover)
	if ended.Step, ended.EndTime = "Failed", new(metav1.NewTime(outcome.Ended.Truncate(time.Second))); outcome.Failure == "" {
		ended.Step, ended.Percent = "Done", 100
	}
	return ended
}

func (p *pass) announceOutcome(outcome *registry.Outcome) {
	ended := endedStatus(outcome)
	kind := strings.ToLower(ended.Direction)
	if ended.Failure == "" {
		p.event(corev1.EventTypeNormal, "HandedOver", "The %s of pod %s moved %d keys, skipped %d and invalidated %d; old values could be read for %d ms",
			kind, ended.Pod, ended.KeysMoved, ended.KeysSkipped, ended.KeysInvalidated, ended.WindowMillis)
	} else {
		p.event(corev1.EventTypeWarning, "HandoverFailed", "The %s of pod %s goes without its keys: %s", kind, ended.Pod, ended.Failure)
	}
	telemetry.CountHandover(telemetryKey(p.key), &outcome.Handover)
}

func (p *pass) writeMigrationStatus() {
	s := &p.cache.Status
	switch current := p.currentHandover(); {
	case current != nil:
		s.Migration = migrationStatus(current)
	case p.lastOutcome != nil:
		s.Migration = endedStatus(p.lastOutcome)
	case p.handovers != nil && s.Migration != nil && s.Migration.EndTime == nil:
		s.Migration = nil // It is over, and how it ended is not known.
	}
}

func (p *pass) migrationFeature() *status.Feature {
	return &status.Feature{
		Type: arcusv1.ConditionMigrationActive, Wanted: p.cache.Spec.Migration.IsEnabled(), Obstacle: p.migrationObstacle(), Remark: p.graceRemark(),
	}
}
