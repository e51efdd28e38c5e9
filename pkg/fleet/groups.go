package fleet

import (
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

func (f *Fleet) observeGroups(ctx context.Context, cache client.Reader) error {
	var sets appsv1.StatefulSetList
	err := cache.List(ctx, &sets, client.InNamespace(f.Namespace), client.MatchingFields{instanceIndex: f.Instance}, client.MatchingLabels(f.Labels()))
	f.Groups = map[int32]*appsv1.StatefulSet{}
	for i := range sets.Items {
		if group, ok := f.GroupNumber(sets.Items[i].Name); ok {
			f.Groups[group] = &sets.Items[i]
		}
	}
	return err
}

// Sets returns the workload's StatefulSets.
func (f *Fleet) Sets() []*appsv1.StatefulSet {
	if f.Set != nil {
		return []*appsv1.StatefulSet{f.Set}
	}
	var sets []*appsv1.StatefulSet
	for _, group := range slices.Sorted(maps.Keys(f.Groups)) {
		sets = append(sets, f.Groups[group])
	}
	return sets
}

// setOf returns the StatefulSet that makes a pod, or nil.
func (f *Fleet) setOf(pod *Pod) *appsv1.StatefulSet {
	if group, _ := f.Seat(pod.Ordinal); f.Grouped {
		return f.Groups[group]
	}
	return f.Set
}

// Seats returns those that a group's StatefulSet fills.
func (f *Fleet) Seats(group int32) rollout.Seats { return seatsOf(f.Groups[group]) }

func seatsOf(set *appsv1.StatefulSet) (seats rollout.Seats) {
	if set != nil {
		if seats.Count = *set.Spec.Replicas; set.Spec.Ordinals != nil {
			seats.First = set.Spec.Ordinals.Start
		}
	}
	return seats
}

// expectSeats adds a placeholder for each missing member of a group.
func (f *Fleet) expectSeats(group int32) {
	seats := f.Seats(group)
	for seat := range seats.Count {
		f.expect(f.OrdinalAt(group, seats.First+seat))
	}
}

// ApplyGroup writes a group's StatefulSet, provided that it is still the one from which its seats were derived.
func (f *Fleet) ApplyGroup(ctx context.Context, a apply.Applier, group int32, set *appsv1.StatefulSet) error {
	if f.Groups[group] == nil {
		// To a cache that is behind, a whole group looks like one that is yet to be founded.
		existing := &appsv1.StatefulSet{}
		switch err := a.Fresh.Get(ctx, client.ObjectKeyFromObject(set), existing); {
		case client.IgnoreNotFound(err) != nil:
			return err
		case err == nil && labels.SelectorFromSet(f.Labels()).Matches(labels.Set(existing.Labels)):
			return status.ErrRetry
		case err == nil:
			set.Spec.Replicas = new(max(*set.Spec.Replicas, *existing.Spec.Replicas))
		}
	}
	// Seats that only shift also stop a pod, and the pod that calls for a further seat may be long gone.
	if before := f.Seats(group); before.Count > 0 && *set.Spec.Replicas >= before.Count && seatsOf(set) != before {
		if err := f.Confirm(ctx, a.Fresh, a.Owner); err != nil {
			return err
		}
	}
	if err := f.applyOver(ctx, a, f.Groups[group], set, f.Seats(group).Count); err != nil {
		return err
	}
	f.Groups[group] = set
	f.expectSeats(group)
	return nil
}

// Retire stops the members of a group that are outside the seats, and removes its StatefulSet if there are none. It
// needs no template, and so no valid spec.
func (f *Fleet) Retire(ctx context.Context, a apply.Applier, group int32, seats rollout.Seats) error {
	set := f.Groups[group]
	if set == nil || seats.Count > 0 && seats == f.Seats(group) || set.DeletionTimestamp != nil {
		return nil
	}
	if err := f.Confirm(ctx, a.Fresh, a.Owner); err != nil {
		return err
	}
	if seats.Count == 0 {
		return a.Remove(ctx, set)
	}
	set.Spec.Replicas, set.Spec.Ordinals = &seats.Count, &appsv1.StatefulSetOrdinals{Start: seats.First}
	return a.Client.Update(ctx, set)
}
