package zookeeper

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Empty disks look the same before the first start and after a disaster. The stage tells the two apart.
//
// It is kept twice, and each copy restores the other. The status outlasts every object that the resource owns, and this
// annotation on the headless Service outlasts a restore, which drops the status. Both end with the resource, and neither
// is in a manifest that a GitOps tool would rewrite or copy. Release 0.1.0 had the annotation on the Secret.
const stageAnnotation = "jam2in.com/stage"

const (
	stageNew       = ""
	stageRestoring = "Restoring"
	stageFormed    = "Formed"
)

// latestStage relies on an ensemble never going back.
func latestStage(marks ...string) string {
	for _, stage := range []string{stageFormed, stageRestoring} {
		if slices.Contains(marks, stage) {
			return stage
		}
	}
	return stageNew
}

func (p *pass) stage() string {
	return latestStage(p.ensemble.Status.Stage, p.markOn(p.peerService), p.markOn(p.secret))
}

// markOn ignores what a deleted namesake has left behind.
func (p *pass) markOn(object client.Object) string {
	if mark := object.GetAnnotations()[stageAnnotation]; mark != "" && p.applier.CheckOwnership(object) == nil {
		return mark
	}
	return stageNew
}

// enterStage fails with a conflict if the Service has changed since it was read. The status follows when the pass ends.
func (p *pass) enterStage(ctx context.Context, stage string) error {
	if p.peerService.Annotations[stageAnnotation] == stage {
		return nil
	}
	marked := p.peerService.DeepCopy()
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, stageAnnotation, stage)
	if err := p.Client.Update(ctx, marked); err != nil {
		return err
	}
	p.peerService = marked
	return nil
}

// applyPeerService marks a Service that was made anew, or by release 0.1.0.
func (p *pass) applyPeerService(ctx context.Context) error {
	service := p.build.PeerService()
	if err := p.applier.Apply(ctx, service); err != nil {
		return err
	}
	p.peerService = service
	return p.enterStage(ctx, p.stage())
}
