// Package resources builds the Kubernetes objects of a cluster from its spec. It reads and writes nothing.
package resources

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The labels of everything that the operator makes.
const (
	AppLabel       = "app.kubernetes.io/name"
	InstanceLabel  = "app.kubernetes.io/instance"
	ManagedByLabel = "app.kubernetes.io/managed-by"
	ManagedBy      = "arcus-operator"
	// GroupLabel is on the objects of one replication group.
	GroupLabel = "jam2in.com/group"
)

// seatsPerGroup is the most members that a group can have.
const seatsPerGroup = 3

// Platform is what the objects depend on besides a spec.
type Platform struct {
	ClusterDomain string
	// OperatorNamespace is empty when the operator runs outside the cluster.
	OperatorNamespace string
	// AssignsUIDs is true on OpenShift, which refuses pods that choose their own.
	AssignsUIDs bool
}

// Images are those that come with an operator.
type Images struct {
	// Server is used when the spec names none.
	Server string
	// Agent is the operator's own image, from which pods copy the agent.
	Agent string
}

// Workload names the StatefulSet of a resource, and what belongs to it.
type Workload struct {
	App       string
	Instance  string
	Namespace string
	// Name is shared by the StatefulSet, its headless Service, and most objects beside them.
	Name string
	// Grouped workloads have a StatefulSet for each replication group. Their pods' ordinals count through the seats of all.
	Grouped bool
}

// Labels select the workload's pods and mark its other objects.
func (w Workload) Labels() map[string]string {
	return map[string]string{AppLabel: w.App, InstanceLabel: w.Instance, ManagedByLabel: ManagedBy}
}

// Selector returns Labels in the form that kubectl and the scale subresource take.
func (w Workload) Selector() string {
	return labels.Set(w.Labels()).String()
}

// Meta returns the metadata of an object that has the workload's name.
func (w Workload) Meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: w.Name, Namespace: w.Namespace, Labels: w.Labels()}
}

// PodName returns the name of the pod with an ordinal.
func (w Workload) PodName(ordinal int32) string {
	if group, seat := w.Seat(ordinal); w.Grouped {
		return fmt.Sprintf("%s-%s-%d", w.Name, GroupName(group), seat)
	}
	return fmt.Sprintf("%s-%d", w.Name, ordinal)
}

// Ordinal is the inverse of PodName.
func (w Workload) Ordinal(podName string) (ordinal int32, ok bool) {
	dash := strings.LastIndexByte(podName, '-')
	number, err := strconv.ParseInt(podName[dash+1:], 10, 32)
	if ordinal = int32(number); w.Grouped && dash > 0 {
		group, _ := w.GroupNumber(podName[:dash])
		ordinal = w.OrdinalAt(group, ordinal)
	}
	return ordinal, err == nil && ordinal >= 0 && w.PodName(ordinal) == podName
}

// Seat returns the group of a grouped workload's pod, and its place in it.
func (Workload) Seat(ordinal int32) (group, seat int32) {
	return ordinal / seatsPerGroup, ordinal % seatsPerGroup
}

// OrdinalAt is the inverse of Seat.
func (Workload) OrdinalAt(group, seat int32) int32 { return group*seatsPerGroup + seat }

// GroupName returns the name under which clients know a group.
func GroupName(group int32) string { return fmt.Sprint("g", group) }

// GroupMeta returns the metadata of a group's StatefulSet and budget.
func (w Workload) GroupMeta(group int32) metav1.ObjectMeta {
	meta := w.Meta()
	meta.Name, meta.Labels[GroupLabel] = w.Name+"-"+GroupName(group), GroupName(group)
	return meta
}

// GroupNumber finds the group in that name.
func (w Workload) GroupNumber(name string) (group int32, ok bool) {
	number, err := strconv.ParseInt(strings.TrimPrefix(name, w.Name+"-g"), 10, 16)
	return int32(number), err == nil && number >= 0 && w.GroupMeta(int32(number)).Name == name
}

// Host returns the full DNS name of a pod.
func (w Workload) Host(podName, clusterDomain string) string {
	return podName + "." + w.serviceHost(w.Name, clusterDomain)
}

func (w Workload) serviceHost(service, clusterDomain string) string {
	return fmt.Sprintf("%s.%s.svc.%s", service, w.Namespace, clusterDomain)
}

func (w Workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: w.Labels()}
}

// Hash returns a short digest of a value's JSON form.
func Hash(value any) string {
	sum := sha256.Sum256([]byte(toJSON(value)))
	return hex.EncodeToString(sum[:8])
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only API types and plain structs come here.
	}
	return string(data)
}

// merged returns a new map in which later layers win.
func merged(layers ...map[string]string) map[string]string {
	result := map[string]string{}
	for _, layer := range layers {
		maps.Copy(result, layer)
	}
	return result
}
