package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// Holder is the owner of a service code that the cache needs.
type Holder struct {
	registry.Holder
	// Resource is nil if it does not exist here, or the operator may not read it. Gone is true in the first case.
	Resource *arcusv1.ArcusMemcached
	Gone     bool
}

// Key names the holder's resource.
func (h Holder) Key() types.NamespacedName {
	namespace, name, _ := strings.Cut(strings.TrimPrefix(h.Owner, arcusv1.MemcachedKind+" "), "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// PodKey names the pod that one of the holder's entries stands for.
func (h Holder) PodKey(entry registry.Entry) types.NamespacedName {
	return types.NamespacedName{Namespace: h.Key().Namespace, Name: podOf(entry.Host())}
}

// MayTakeOver returns nil if the holder's claim is a leftover, as after a restore, and otherwise what stands in the way.
// An ensemble that is not an ArcusZookeeper may serve other Kubernetes clusters, so only a person can know that a holder is gone.
func MayTakeOver(spec Spec, holder Holder) error {
	name := holder.Key().String()
	switch {
	case holder.Serving || holder.Resource != nil && sharesEnsemble(spec, holder.Resource):
		return taken(spec, holder.Owner)
	case holder.Gone && spec.Cache.ZookeeperName() != "", strings.TrimSpace(spec.Cache.Annotations[arcusv1.TakeOverAnnotation]) == name:
		return nil
	}
	return status.Because(arcusv1.ReasonServiceCodeTaken,
		"service code %s is taken on this ensemble by %s, which has no node in the ring: if that cache no longer uses this ensemble, "+
			"as after a restore, annotate this resource with %s=%s; otherwise create it with another spec.serviceCode",
		spec.Cache.ServiceCode(), holder.Owner, arcusv1.TakeOverAnnotation, name)
}

func sharesEnsemble(spec Spec, other *arcusv1.ArcusMemcached) bool {
	return slices.Contains(other.RegisteredOn(), spec.EnsembleValue()) && Scope(spec.Ensemble, other.Namespace) == Scope(spec.Ensemble, spec.Namespace)
}

// Conflict explains a znode that is somebody else's.
func Conflict(spec Spec, conflict *registry.ConflictError) error {
	if conflict.Owner == "" {
		return status.Because(arcusv1.ReasonNotOwned, "%v: if it is meant for this cache, take it over with the annotation %s=true; "+
			"otherwise give this resource another name", conflict, arcusv1.AdoptAnnotation)
	}
	return taken(spec, conflict.Owner)
}

func taken(spec Spec, owner string) error {
	return status.Because(arcusv1.ReasonServiceCodeTaken,
		"service code %s is taken on this ensemble by %s: create this resource with another spec.serviceCode, or wait until that one is gone",
		spec.Cache.ServiceCode(), owner)
}
