package plan

import (
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Deletion is what one pass does to a cache that is being deleted: first its nodes stop, then its znodes go, and then the resource.
type Deletion struct {
	Healing Healing
	// Notify lists the ensembles to tell first that migration is off, so that the nodes do not pass their keys round, and in the
	// Layout that all groups go for good.
	Notify []Ensemble
	Layout *agentapi.Layout
	// Hold is why the deletion goes no further.
	Hold error
	// Stop is nil once the nodes are gone, or if they are to stay.
	Stop *Sizing
	// Release is nil unless it is time to let the resource go.
	Release *Release
}

// Release ends a deletion.
type Release struct {
	// Orphaned is true if the nodes keep running, and so keep their znodes.
	Orphaned   bool
	Departures []Departure
}

// NextDeletion returns what to do about an observation of a cache that is being deleted.
func NextDeletion(seen Observation) Deletion {
	cache := seen.Spec.Cache
	next := Deletion{Healing: Healing{Lost: lostPods(seen)}}
	switch {
	case !controllerutil.ContainsFinalizer(cache, arcusv1.UnregisterFinalizer):
		next.Hold = status.ErrFinalized
	case orphansItsPods(seen):
		next.Release = &Release{Orphaned: true}
	case seen.hasWorkload():
		next.Healing.Deserted, next.Layout = desertedGroups(seen), seen.Spec.topology.lastLayout()
		next.Notify, next.Hold = toNotify(seen, next.Layout != nil)
		next.Stop = new(seen.Spec.topology.stop(seen, judgeNodes(seen)))
	case seen.Err != nil:
		next.Hold = seen.Err
	case cache.ZookeeperName() != "" && (seen.Zookeeper == nil || metav1.IsControlledBy(seen.Zookeeper, cache)):
		next.Release = &Release{} // An ensemble that goes with the cache, or has gone before it, is not worth waiting for.
	default:
		next.Release = &Release{Departures: departures(seen, "", cache.DeletionTimestamp.Time)}
	}
	return next
}

func orphansItsPods(seen Observation) bool {
	cache := seen.Spec.Cache
	return controllerutil.ContainsFinalizer(cache, metav1.FinalizerOrphanDependents) ||
		slices.ContainsFunc(seen.Fleet.Sets(), func(set *appsv1.StatefulSet) bool { return !metav1.IsControlledBy(set, cache) })
}

func toNotify(seen Observation, hasGroups bool) (on []Ensemble, hold error) {
	for _, ensemble := range seen.Ensembles {
		switch {
		case ensemble.Handovers != nil && (ensemble.Handovers.Migration != nil || hasGroups && (ensemble.Handovers.Layout == nil || ensemble.askedGroups() > 0)):
			on = append(on, ensemble)
		case errors.Is(ensemble.Err, zookeeper.ErrConnecting) && (seen.Spec.Cache.Spec.Migration.IsEnabled() || hasGroups):
			hold = ensemble.Err
		}
	}
	return on, hold
}
