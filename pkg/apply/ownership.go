package apply

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// CheckOwnership returns a *status.Cause unless the object is the owner's, or the owner may adopt it.
func (a Applier) CheckOwnership(object client.Object) error {
	switch controller := metav1.GetControllerOf(object); {
	case a.owns(object):
		return nil
	case controller != nil && a.isNamesake(controller):
		return status.Because(arcusv1.ReasonStarting, "waiting for Kubernetes to collect %s %s, which belongs to an earlier %s of this name",
			kindOf(object), object.GetName(), controller.Kind)
	case controller != nil:
		return status.Because(arcusv1.ReasonNotOwned, "%s %s belongs to another %s named %s: give this resource another name",
			kindOf(object), object.GetName(), controller.Kind, controller.Name)
	case !Adopts(a.Owner):
		return status.Because(arcusv1.ReasonNotOwned, "%s %s exists already: give this resource another name, or take that over with the annotation %s=true",
			kindOf(object), object.GetName(), arcusv1.AdoptAnnotation)
	}
	return nil
}

// Adopts reports whether a resource may take over what was there before it.
func Adopts(owner client.Object) bool {
	return owner.GetAnnotations()[arcusv1.AdoptAnnotation] == "true"
}

// owns also knows an object by its labels, since a restore from backup gives the owner a new UID, and the object a stale
// reference or none.
func (a Applier) owns(object client.Object) bool {
	controller := metav1.GetControllerOf(object)
	switch {
	case metav1.IsControlledBy(object, a.Owner):
		return true
	case !slices.ContainsFunc(a.workloads(), func(w resources.Workload) bool {
		return labels.SelectorFromSet(w.Labels()).Matches(labels.Set(object.GetLabels()))
	}):
		return false
	}
	// An older object with a stale reference is what a deleted resource left behind. Some of that may be gone already,
	// so none of it is taken.
	return controller == nil || a.isNamesake(controller) && !object.GetCreationTimestamp().Time.Before(a.Owner.GetCreationTimestamp().Time)
}

func (a Applier) isNamesake(reference *metav1.OwnerReference) bool {
	return reference.APIVersion == arcusv1.GroupVersion.String() && reference.Kind == kindOf(a.Owner) && reference.Name == a.Owner.GetName()
}

func (a Applier) workloads() []resources.Workload {
	if cache, ok := a.Owner.(*arcusv1.ArcusMemcached); ok {
		return []resources.Workload{resources.MemcachedWorkload(cache), resources.RouterWorkload(cache)}
	}
	return []resources.Workload{resources.ZookeeperWorkload(a.Owner.GetName(), a.Owner.GetNamespace())}
}
