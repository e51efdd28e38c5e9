package plan

import (
	"fmt"
	"slices"
	"strings"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// A message names no more nodes than this.
const maxNamedNodes = 5

// purges returns who has yet to delete keys after a change of the ring, and why that fails. Each may be nil.
func purges(seen Observation, all nodes) (progress, fault *status.Cause) {
	if seen.Spec.Cache.DeletionTimestamp != nil {
		return nil, nil
	}
	return seen.Spec.topology.purges(seen, all)
}

func (plain) purges(seen Observation, _ nodes) (progress, fault *status.Cause) {
	ensemble := seen.Current()
	if !anyonePurges(seen.Fleet) {
		return nil, nil
	}
	if ensemble.PurgesErr != nil {
		return nil, status.Because(arcusv1.ReasonPurgeFailing, "cannot tell whether any node still holds old copies: %v", ensemble.PurgesErr)
	}
	var names []string
	for _, purge := range ensemble.Purges {
		name := nameOf(seen.Fleet, purge.Node)
		if names = append(names, name); fault == nil && purge.Failure != "" {
			fault = status.Because(arcusv1.ReasonPurgeFailing, "the old copies on %s cannot be deleted, and may be read again: "+
				"let the other nodes reach it, or restart it, which empties it (%s)", name, purge.Failure)
		}
	}
	if len(names) > 0 {
		progress = status.Because(arcusv1.ReasonPurging, "deleting old copies after a change of the ring, on %s", nameSome(names))
	}
	return progress, fault
}

func nameSome(names []string) string {
	if more := len(names) - maxNamedNodes; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:maxNamedNodes], ", "), more)
	}
	return strings.Join(names, ", ")
}

// anyonePurges is false if it is known that no agent would ever work the record off.
func anyonePurges(f *fleet.Fleet) bool {
	return slices.ContainsFunc(f.Pods, func(pod *fleet.Pod) bool {
		return pod.Exists() && (pod.Agent == nil || pod.Agent.Can(agentapi.RingPurges))
	})
}

// nameOf names the ring member at an ip:port, which may run outside Kubernetes.
func nameOf(f *fleet.Fleet, address string) string {
	if i := slices.IndexFunc(f.Pods, func(pod *fleet.Pod) bool { return pod.CacheAddress() == address }); i >= 0 {
		return "pod " + f.Pods[i].Name
	}
	return "node " + address
}

// Emptied returns the Event for a node that has lost its keys.
func Emptied(notice agentapi.Notice) *status.Cause {
	return status.Because("NodeEmptied", "Pod %s lost its keys: %s", podOf(notice.Host), notice.Cause)
}
