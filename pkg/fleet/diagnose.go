package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// A pod that shows no fault gets this long to start.
const startupPatience = 2 * time.Minute

// Diagnose returns why a pod does not serve, or nil if it may just need time.
func (p *Pod) Diagnose(now time.Time) *status.Cause {
	if !p.Exists() || p.Terminating() {
		return p.rejection
	}
	// Every pod with a new claim is unschedulable for a moment. If that lasts, the claim says why.
	scheduled := p.condition(corev1.PodScheduled)
	if scheduled.Reason == corev1.PodReasonUnschedulable && !strings.Contains(scheduled.Message, "unbound immediate PersistentVolumeClaims") {
		return status.Because(arcusv1.ReasonUnschedulable,
			"pod %s cannot be scheduled: ask for less, relax spec.pod or add capacity (%s)", p.Name, scheduled.Message)
	}
	if len(p.Object.Status.PodIPs) > 0 && p.IPv4() == "" {
		return status.Because(arcusv1.ReasonNoIPv4Address,
			"pod %s has only the IPv6 address %s: ARCUS needs an IPv4 or dual-stack pod network", p.Name, p.Object.Status.PodIP)
	}
	for _, container := range slices.Concat(p.Object.Status.InitContainerStatuses, p.Object.Status.ContainerStatuses) {
		if cause := p.diagnoseContainer(container); cause != nil {
			return cause
		}
	}
	if p.Agent != nil && p.Agent.Obstacle != "" {
		return status.Because(arcusv1.ReasonNotServing, "pod %s cannot join: %s", p.Name, p.Agent.Obstacle)
	}
	if p.Agent != nil && p.Agent.Phase == agentapi.Staging {
		return nil // A hand-over has a time limit of its own.
	}
	if p.Agent != nil && p.Agent.Crash != "" {
		return p.crashing(p.Agent.Crash)
	}
	// After a long hand-over, the kubelet needs a moment to see that it is over.
	justJoined := p.Agent != nil && now.Sub(p.Agent.JoinedAt) < startupPatience
	if p.UnchangedFor(now) > startupPatience && !justJoined {
		return status.Because(arcusv1.ReasonNotServing, "pod %s does not serve: see its events and log", p.Name)
	}
	return nil
}

func failsToPull(container corev1.ContainerStatus) bool {
	return container.State.Waiting != nil &&
		slices.Contains([]string{"ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"}, container.State.Waiting.Reason)
}

func (p *Pod) diagnoseContainer(container corev1.ContainerStatus) *status.Cause {
	if failsToPull(container) {
		return status.Because(arcusv1.ReasonImagePullFailed,
			"pod %s cannot pull image %s: check its name and spec.image.pullSecrets (%s)", p.Name, container.Image, container.State.Waiting.Message)
	}
	if waiting := container.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			return status.Because(arcusv1.ReasonContainerFailed, "pod %s cannot start container %s: %s", p.Name, container.Name, waiting.Message)
		}
	}
	last := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
	// An agent that answers knows better than the record of the container before it.
	if last == nil || last.ExitCode == 0 || container.Ready || p.Agent != nil {
		return nil
	}
	if last.Reason == "OOMKilled" {
		return status.Because(arcusv1.ReasonServerCrashing, "pod %s ran out of memory: raise spec.resources.limits.memory", p.Name)
	}
	return p.crashing(cmp.Or(last.Message, fmt.Sprintf("container %s exited with status %d", container.Name, last.ExitCode)))
}

func (p *Pod) crashing(how string) *status.Cause {
	return status.Because(arcusv1.ReasonServerCrashing, "pod %s crashed: check spec.configuration, spec.image and its log (%s)", p.Name, how)
}

// rejection returns why the StatefulSet could not create a missing pod, which only its Events record.
func (f *Fleet) rejection(ctx context.Context, fresh client.Reader) (*status.Cause, error) {
	missing := func(p *Pod) bool { return !p.Exists() }
	if f.Set == nil || f.Set.Status.Replicas >= f.Size() || !slices.ContainsFunc(f.Pods, missing) {
		return nil, nil
	}
	latest, err := LatestEvent(ctx, fresh, f.Set)
	if latest.Reason != "FailedCreate" {
		return nil, err
	}
	return status.Because(arcusv1.ReasonPodRejected, "%s", latest.Message), nil
}

// LatestEvent returns the last Event about an object, or an empty one.
func LatestEvent(ctx context.Context, fresh client.Reader, object client.Object) (corev1.Event, error) {
	var events corev1.EventList
	err := fresh.List(ctx, &events, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
	// Timestamps have whole seconds; names end in the nanosecond of the first occurrence.
	return slices.MaxFunc(append(events.Items, corev1.Event{}), func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), strings.Compare(a.Name, b.Name))
	}), err
}
