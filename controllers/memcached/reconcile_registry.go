package memcached

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

func (p *pass) readRing(ctx context.Context) (err error) {
	p.ring, err = p.claim.Ring(ctx)
	p.ringIsKnown = err == nil
	return err
}

// register maps every pod that exists or is about to, and no other.
func (p *pass) register(ctx context.Context) error {
	if ensemble := p.build.EnsembleValue(); !slices.Contains(p.cache.RegisteredOn(), ensemble) ||
		!controllerutil.ContainsFinalizer(p.cache, arcusv1.UnregisterFinalizer) {
		if err := p.yieldToHolder(ctx); err != nil {
			return err
		}
		if err := p.recordEnsembles(ctx, append(p.cache.RegisteredOn(), ensemble)); err != nil {
			return err
		}
	}

	claim := p.claim
	claim.BeforeUnmapping = func(ctx context.Context) error { return p.fleet.Confirm(ctx, p.Fresh, p.cache) }
	restored, err := claim.Register(ctx, p.nodes())
	if conflict, ok := errors.AsType[*registry.ConflictError](err); ok {
		return p.refusal(conflict)
	}
	if len(restored) > 0 {
		p.event(corev1.EventTypeWarning, "ZnodesRestored", "Restored %s", strings.Join(restored, ", "))
	}
	return err
}

func (p *pass) nodes() []registry.Node {
	var ordinals []int32
	for number := range p.wantedSize() {
		if !p.fleet.Grouped {
			ordinals = append(ordinals, number)
			continue
		}
		for seat := range p.layout().GroupSize {
			ordinals = append(ordinals, p.build.OrdinalAt(number, seat))
		}
	}
	for _, pod := range p.fleet.Pods {
		ordinals = append(ordinals, pod.Ordinal)
	}
	slices.Sort(ordinals)
	var nodes []registry.Node
	for _, ordinal := range slices.Compact(ordinals) {
		node := registry.Node{Name: p.build.NodeName(ordinal)}
		if group, _ := p.build.Seat(ordinal); p.fleet.Grouped {
			node.Group = resources.GroupName(group)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// yieldToHolder keeps a waiting resource from winning the service code in the moment after its claim was
// deleted from ZooKeeper.
func (p *pass) yieldToHolder(ctx context.Context) error {
	var rivals arcusv1.ArcusMemcachedList
	if err := p.Client.List(ctx, &rivals, client.MatchingFields{serviceCodeIndex: p.cache.ServiceCode()}); err != nil {
		return err
	}
	for i := range rivals.Items {
		rival := &rivals.Items[i]
		if rival.UID != p.cache.UID && slices.Contains(rival.RegisteredOn(), p.build.EnsembleValue()) &&
			scopeOf(p.build.Ensemble, rival.Namespace) == scopeOf(p.build.Ensemble, p.cache.Namespace) {
			return p.refusal(&registry.ConflictError{Owner: arcusv1.ZnodeOwner(client.ObjectKeyFromObject(rival))})
		}
	}
	return nil
}

func (p *pass) refusal(conflict *registry.ConflictError) error {
	if conflict.Owner == "" {
		return status.Because(arcusv1.ReasonNotOwned, "%v: delete it, or take it over with the annotation %s=true",
			conflict, arcusv1.AdoptAnnotation)
	}
	return status.Because(arcusv1.ReasonServiceCodeTaken,
		"service code %s is taken on this ensemble by %s: delete that resource, or create this one with another spec.serviceCode",
		p.cache.ServiceCode(), conflict.Owner)
}

// recordEnsembles stores which may hold the znodes. The finalizer is there exactly as long as there are any.
func (p *pass) recordEnsembles(ctx context.Context, ensembles []string) error {
	patch := client.MergeFromWithOptions(p.cache.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if len(ensembles) == 0 {
		delete(p.cache.Annotations, arcusv1.RegisteredAnnotation)
		controllerutil.RemoveFinalizer(p.cache, arcusv1.UnregisterFinalizer)
	} else {
		slices.Sort(ensembles)
		metav1.SetMetaDataAnnotation(&p.cache.ObjectMeta, arcusv1.RegisteredAnnotation, strings.Join(slices.Compact(ensembles), " "))
		controllerutil.AddFinalizer(p.cache, arcusv1.UnregisterFinalizer)
	}
	return client.IgnoreNotFound(p.Client.Patch(ctx, p.cache, patch))
}
