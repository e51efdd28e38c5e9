package zookeeper

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func volumeFailed(format string, args ...any) *status.Cause {
	return status.Because(arcusv1.ReasonVolumeFailed, format, args...)
}

// volumeFault returns how its volume keeps a pod from serving, or nil.
func (p *pass) volumeFault(pod *fleet.Pod) *status.Cause {
	switch volume := p.volumes[pod.Ordinal]; {
	case pod.Agent != nil && pod.Agent.Disk != nil:
		return p.diskFault(pod, *pod.Agent.Disk)
	case volume == nil:
	case volume.Status.Phase == corev1.ClaimPending && volume.Spec.StorageClassName == nil:
		return volumeFailed("claim %s gets no volume because there is no default StorageClass: make one the default, "+
			"or use an ArcusZookeeper with spec.storage.storageClassName or spec.storage.ephemeral", volume.Name)
	case volume.warning != "":
		return volumeFailed("claim %s gets no volume: check StorageClass %q and spec.storage.size (%s)", volume.Name, *volume.Spec.StorageClassName, volume.warning)
	case volume.Status.Phase == corev1.ClaimLost:
		return volumeFailed("claim %s has lost PersistentVolume %s: bring that back; %s", volume.Name, volume.Spec.VolumeName, p.lastResort(pod))
	case volume.mountFailure != "":
		return volumeFailed("pod %s cannot mount its volume: mend PersistentVolume %s; %s (%s)",
			pod.Name, volume.Spec.VolumeName, p.lastResort(pod), volume.mountFailure)
	case isBarredByVolume(pod):
		return volumeFailed("pod %s can only run where its volume is: bring that Kubernetes node back, uncordon it or make room on it; %s (%s)",
			pod.Name, p.lastResort(pod), scheduling(pod).Message)
	}
	return nil
}

func (p *pass) diskFault(pod *fleet.Pod, fault agentapi.DiskFault) *status.Cause {
	makeRoom := "raise spec.storage.size"
	if p.ensemble.Spec.Storage.Ephemeral {
		makeRoom = "free space on Kubernetes node " + pod.Object.Spec.NodeName
	}
	explanation := fault.Explain(makeRoom)
	switch {
	case fault.Kind == agentapi.DiskFailing && !p.ensemble.Spec.Storage.Ephemeral:
		explanation += "; " + p.lastResort(pod)
	case fault.Kind == agentapi.DiskDamaged && p.servesWithout(idOf(pod)):
		explanation += fmt.Sprintf(": it copies the data from the others as soon as it reaches their port %d", agentapi.Port)
	case fault.Kind == agentapi.DiskDamaged && strings.Contains(fault.Cause, "Unreasonable length"):
		explanation += ", unless jute.maxbuffer was lowered and only has to be raised again"
	}
	return volumeFailed("the volume of pod %s %s", pod.Name, explanation)
}

func isDamaged(pod *fleet.Pod) bool {
	return pod.Agent != nil && pod.Agent.Disk != nil && pod.Agent.Disk.Kind == agentapi.DiskDamaged
}

// lastResort advises giving a volume up only while a quorum of the others serves, and so has all that is on it.
func (p *pass) lastResort(pod *fleet.Pod) string {
	claim := p.build.ClaimName(pod.Ordinal)
	if p.servesWithout(idOf(pod)) {
		return fmt.Sprintf("only if that cannot be done, delete claim %s and the pod, which then copies the data from the others", claim)
	}
	return fmt.Sprintf("keep claim %s, which may hold the last copy of the data", claim)
}

// servesWithout counts the followers, since a leader takes some seconds to notice that they are gone.
func (p *pass) servesWithout(spared int) bool {
	isThere := func(id int) bool {
		return id != spared && slices.ContainsFunc(p.fleet.Pods, func(pod *fleet.Pod) bool { return idOf(pod) == id && synced(pod) })
	}
	return slices.ContainsFunc(p.fleet.Pods, func(pod *fleet.Pod) bool {
		return synced(pod) && pod.Agent.Member.Role == zkadmin.Leader && pod.Agent.Member.Config.HasQuorum(isThere)
	})
}

// claimFault returns how a claim differs from the spec for good, though its member may serve, or nil.
func (p *pass) claimFault() *status.Cause {
	storage := p.ensemble.Spec.Storage
	for _, ordinal := range slices.Sorted(maps.Keys(p.volumes)) {
		volume := p.volumes[ordinal]
		if class := volume.Spec.StorageClassName; storage.StorageClassName != nil && class != nil && *class != *storage.StorageClassName {
			return volumeFailed("kept claim %s has StorageClass %q, not that of the spec: %s", volume.Name, *class, p.wayToNewVolume(ordinal))
		}
		for _, condition := range volume.Status.Conditions {
			failed := condition.Type == corev1.PersistentVolumeClaimControllerResizeError || condition.Type == corev1.PersistentVolumeClaimNodeResizeError
			if failed && volume.Status.Capacity.Storage().Cmp(*storage.Size) < 0 {
				return p.cannotGrow(volume, condition.Message)
			}
		}
	}
	return p.resizeFault
}

func (p *pass) cannotGrow(volume *volume, cause string) *status.Cause {
	cure := "allow expansion in its StorageClass, or make room in its storage"
	if strings.Contains(cause, "quota") || strings.Contains(cause, "maximum storage") {
		cure = "raise the namespace's quota or limit"
	}
	return volumeFailed("claim %s cannot grow to %s: set spec.storage.size back to %s, or %s (%s)",
		volume.Name, p.ensemble.Spec.Storage.Size, volume.granted(), cure, cause)
}

func (p *pass) wayToNewVolume(ordinal int32) string {
	switch {
	case p.servesWithout(int(ordinal)+1) && !slices.ContainsFunc(p.fleet.Pods, func(pod *fleet.Pod) bool { return !synced(pod) }):
		return "delete that claim and its pod, which then copies the data from the others; do so for another only if this message then names it"
	case p.wanted < minRedundantSize:
		return fmt.Sprintf("keep it, and scale to %d members so that it can be replaced", minRedundantSize)
	}
	return "keep it until all members serve"
}

// doomedVolume warns of a claim that Kubernetes holds only for as long as its pod runs.
func (p *pass) doomedVolume() *status.Cause {
	for _, pod := range p.fleet.Pods {
		if volume := p.volumes[pod.Ordinal]; volume != nil && volume.DeletionTimestamp != nil && synced(pod) && !p.servesWithout(idOf(pod)) {
			return status.Because(arcusv1.ReasonVolumeDeleted, "claim %s has been deleted, and its data goes when pod %s next restarts: "+
				"before that, take a backup or have %d members serve", volume.Name, pod.Name, minRedundantSize)
		}
	}
	return nil
}

// isBarredByVolume reports whether the scheduler has refused nodes for being out of reach of the pod's volume.
func isBarredByVolume(pod *fleet.Pod) bool {
	scheduled := scheduling(pod)
	return scheduled.Reason == corev1.PodReasonUnschedulable && slices.ContainsFunc(
		[]string{"PersistentVolume's node affinity", "volume node affinity conflict", "no available volume zone"},
		func(words string) bool { return strings.Contains(scheduled.Message, words) })
}

func scheduling(pod *fleet.Pod) corev1.PodCondition {
	if pod.Exists() {
		if i := slices.IndexFunc(pod.Object.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled }); i >= 0 {
			return pod.Object.Status.Conditions[i]
		}
	}
	return corev1.PodCondition{}
}
