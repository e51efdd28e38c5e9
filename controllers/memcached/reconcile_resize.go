package memcached

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// resizeRefusedAnnotation holds the memory limit to which the API server would not resize a pod.
const resizeRefusedAnnotation = "jam2in.com/resize-refused"

// roomForTuning lets new tuning go to a server only once its container has the memory that a new one would get.
func (p *pass) roomForTuning(pod *fleet.Pod) tuningState {
	server, wanted := pod.Container(resources.MemcachedContainer), p.build.Resources()
	if server == nil || server.Resources.Limits.Memory().IsZero() {
		return tuningNeedsRestart
	}
	limit, request := wanted.Limits.Memory().Cmp(*server.Resources.Limits.Memory()), 0
	// A pod keeps what was derived for a larger memlimit, but not what the spec takes away.
	given := pod.Annotation(resources.MemoryAnnotation) != p.build.MemoryValue()
	if given {
		request = wanted.Requests.Memory().Cmp(*server.Resources.Requests.Memory())
	}
	pending, hopeless := pod.Resizing(resources.MemcachedContainer, p.now)
	switch {
	case given && min(limit, request) < 0, pod.Annotation(resizeRefusedAnnotation) == wanted.Limits.Memory().String(), hopeless:
		return tuningNeedsRestart
	case max(limit, request) > 0:
		return tuningNeedsResize
	case pending:
		return tuningAwaited
	}
	return tuningToSend
}

func (p *pass) resize(ctx context.Context, pod *fleet.Pod) error {
	if err := p.Client.Check(ctx); err != nil {
		return err
	}
	wanted := p.build.Resources()
	switch err := pod.ResizeMemory(ctx, p.Client, resources.MemcachedContainer, wanted); {
	case err == nil:
		p.event(corev1.EventTypeNormal, arcusv1.ReasonUpdating, "Resizing pod %s to %s of memory", pod.Name, wanted.Limits.Memory())
		return nil
	// Before Kubernetes 1.33 the subresource is not found.
	case apierrors.IsNotFound(err) || apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		p.event(corev1.EventTypeNormal, arcusv1.ReasonUpdating, "Pod %s cannot be resized in place, and will be restarted: %v", pod.Name, err)
		return pod.Annotate(ctx, p.Client, map[string]string{resizeRefusedAnnotation: wanted.Limits.Memory().String()})
	default:
		return err
	}
}
