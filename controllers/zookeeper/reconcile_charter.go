package zookeeper

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/quorum"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

const (
	foundingInterval = 200 * time.Millisecond
	askAgain         = "annotate this resource with " + arcusv1.RecoverAnnotation + "=true again"
)

// isFounding reports whether a new ensemble's charter may be waiting for this pod's agent, which is then asked early and often.
func (p *pass) isFounding(pod *fleet.Pod) bool { return p.stage() == stageNew && pod.Launching() }

// charter starts an ensemble that cannot start by itself: a new one, or one that has lost its quorum for good.
func (p *pass) charter(ctx context.Context) error {
	members := p.members()
	asked, err := p.takeRecoveryRequest(ctx)
	if err != nil {
		return err
	}
	charter := members.OpenCharter()
	switch {
	case members.Leader() != nil:
		if asked {
			p.event(corev1.EventTypeNormal, "RecoveryNotNeeded", "Ignored %s: the ensemble has a quorum", arcusv1.RecoverAnnotation)
		}
		if p.stage() == stageNew {
			if p.ensemble.Spec.Restore != nil {
				p.event(corev1.EventTypeWarning, "RestoreSkipped", "Ignored spec.restore: the kept volumes hold data")
			}
			err = p.enterStage(ctx, stageFormed)
		}
	case asked:
		return p.recoverQuorum(ctx, members)
	case charter == nil && p.hasNothingToLose() && members.Stranded() && (p.stage() != stageNew || len(members) >= p.wanted):
		charter, err = p.newCharter(ctx, members)
	}
	if err != nil {
		return err
	}
	return p.distribute(ctx, charter, (*fleet.Pod).Annotate)
}

// recoverQuorum gets one try, since the request is gone. So it does not yield to the kubelet, which updates a failing pod at any moment.
func (p *pass) recoverQuorum(ctx context.Context, members quorum.Ensemble) error {
	charter, err := p.newCharter(ctx, members)
	if err == nil {
		err = p.distribute(ctx, charter, (*fleet.Pod).AnnotateEvenIfChanged)
	}
	if err != nil {
		p.event(corev1.EventTypeWarning, "RecoveryFailed", "Could not pass on the order to recover (%v): if the quorum stays lost, %s", err, askAgain)
	}
	return err
}

// hasNothingToLose reports whether the operator may decide alone that the data on missing disks is gone.
func (p *pass) hasNothingToLose() bool {
	if p.ensemble.Spec.Storage.Ephemeral || p.stage() == stageRestoring {
		return true
	}
	return p.stage() == stageNew && (p.keptVolumes() == 0 || len(p.members().Config().IDs) == 0)
}

// takeRecoveryRequest removes the request before acting on it, so that it can never act twice.
func (p *pass) takeRecoveryRequest(ctx context.Context) (asked bool, err error) {
	if p.ensemble.Annotations[arcusv1.RecoverAnnotation] != "true" {
		return false, nil
	}
	if err := p.fleet.Confirm(ctx, p.Fresh, p.ensemble); err != nil {
		return false, err
	}
	patch := client.MergeFromWithOptions(p.ensemble.DeepCopy(), client.MergeFromWithOptimisticLock{})
	delete(p.ensemble.Annotations, arcusv1.RecoverAnnotation)
	return true, p.Client.Patch(ctx, p.ensemble, patch)
}

func (p *pass) newCharter(ctx context.Context, members quorum.Ensemble) (*agentapi.Charter, error) {
	charter, survivors := members.NewCharter(p.now), members.Survivors()
	switch {
	case charter == nil:
		p.event(corev1.EventTypeWarning, arcusv1.ReasonQuorumLost, "Cannot recover while no member answers: once one does, %s", askAgain)
	case len(survivors) > 0:
		p.event(corev1.EventTypeWarning, "Recovering", "Carrying on with members %v; writes that they missed are lost", survivors)
	case p.stage() == stageFormed:
		p.event(corev1.EventTypeWarning, "Recovering", "Starting empty, since no member has data")
	case p.ensemble.Spec.Restore != nil:
		return charter, p.enterStage(ctx, stageRestoring)
	}
	return charter, nil
}

type annotator func(*fleet.Pod, context.Context, client.Writer, map[string]string) error

// distribute gives an open charter to all the pods that it names, and takes any other away.
func (p *pass) distribute(ctx context.Context, charter *agentapi.Charter, annotate annotator) error {
	for _, pod := range p.fleet.Pods {
		var value []byte
		if charter != nil && slices.Contains(charter.IDs, idOf(pod)) {
			value, _ = json.Marshal(charter) // Numbers always encode.
		}
		if pod.Exists() && pod.Annotation(resources.CharterAnnotation) != string(value) {
			if err := annotate(pod, ctx, p.Client, map[string]string{resources.CharterAnnotation: string(value)}); err != nil {
				return err
			}
		}
	}
	return nil
}
