package fleet

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// AgentHeedsGrace reports whether new pods get an agent with agentapi.GracePeriods. A template cannot wait for an agent's
// answer, so it remembers that its agent was an operator's that had it. It follows ChooseImages.
func (f *Fleet) AgentHeedsGrace() bool {
	return f.chosen.Agent == f.offered.Agent || f.remembered(resources.HeedsGraceAnnotation) != ""
}

// GraceSeconds returns how long an existing pod has from SIGTERM on: what its deletion allowed, or else what its spec does.
func (p *Pod) GraceSeconds() int64 {
	return *cmp.Or(p.Object.DeletionGracePeriodSeconds, p.Object.Spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
}

// Stop deletes a pod with the grace period of the template, if that is longer than the one it was made with.
func (f *Fleet) Stop(ctx context.Context, a apply.Applier, pod *Pod, template *corev1.PodTemplateSpec) error {
	if err := f.Confirm(ctx, a.Fresh, a.Owner); err != nil {
		return err
	}
	return pod.delete(ctx, a.Client, client.GracePeriodSeconds(max(pod.GraceSeconds(), *template.Spec.TerminationGracePeriodSeconds)))
}
