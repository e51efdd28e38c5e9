package memcached

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

const (
	// retunedAnnotation holds when a pod was given new tuning, until its agent confirms it.
	retunedAnnotation = "jam2in.com/retuned-at"
	tuningPatience    = 3 * time.Minute
)

// tuningState is how far a pod is from the wanted memlimit, connections and memory.
type tuningState int

const (
	tuningInEffect tuningState = iota
	tuningNeedsResize
	tuningToSend
	tuningAwaited
	tuningConfirmed
	tuningNeedsRestart
)

func awaitsTuning(pod *fleet.Pod) bool {
	return pod.Annotation(retunedAnnotation) != ""
}

func (p *pass) tuningOf(pod *fleet.Pod) tuningState {
	if !pod.Exists() {
		return tuningInEffect
	}
	if pod.Annotation(resources.TuningAnnotation) != p.build.TuningValue() || pod.Annotation(resources.MemoryAnnotation) != p.build.MemoryValue() {
		return p.roomForTuning(pod)
	}
	sent, _ := time.Parse(time.RFC3339, pod.Annotation(retunedAnnotation))
	switch {
	case !awaitsTuning(pod):
		return tuningInEffect
	case pod.Agent != nil && pod.Agent.Tuning == p.build.Tuning():
		return tuningConfirmed
	case pod.Agent != nil && pod.Agent.Refused == p.build.Tuning(), p.now.Sub(sent) > tuningPatience:
		return tuningNeedsRestart
	}
	return tuningAwaited
}

// retune hands new tuning to the agents that can apply it to their running servers.
func (p *pass) retune(ctx context.Context) error {
	for _, pod := range p.fleet.Pods {
		state := p.tuningOf(pod)
		if state == tuningInEffect || state == tuningAwaited || pod.Terminating() || p.outdated(pod) {
			continue
		}
		if state == tuningNeedsResize {
			if err := p.resize(ctx, pod); err != nil {
				return err
			}
			continue
		}
		change := map[string]string{retunedAnnotation: ""}
		if state == tuningToSend {
			change = map[string]string{
				resources.TuningAnnotation: p.build.TuningValue(), resources.MemoryAnnotation: p.build.MemoryValue(),
				retunedAnnotation: p.now.UTC().Format(time.RFC3339),
			}
			pod.Agent = nil // It spoke of the tuning before.
		}
		if err := pod.Annotate(ctx, p.Client, change); err != nil {
			return err
		}
		if state == tuningConfirmed {
			p.event(corev1.EventTypeNormal, arcusv1.ReasonUpdating, "Pod %s took %s without a restart", pod.Name, p.build.TuningValue())
		}
	}
	return nil
}
