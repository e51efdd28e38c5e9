package memcached

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/telemetry"
)

// memory is what is kept of a resource between passes, of which only one runs at a time. Losing it delays the next decision
// of autoscaling, and no more.
type memory struct {
	load plan.Load
}

func (r *Reconciler) memoryOf(cache *arcusv1.ArcusMemcached) *memory {
	kept, _ := r.memories.LoadOrStore(client.ObjectKeyFromObject(cache), &memory{})
	return kept.(*memory) //nolint:forcetypeassert // Nothing else is stored there.
}

func (r *Reconciler) forget(key client.ObjectKey) {
	r.Sessions.Release(arcusv1.ZnodeOwner(key))
	r.memories.Delete(key)
	telemetry.Forget(telemetryKey(key))
}
