package watch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

func TestOnlyAChangeOfStatusIsLeftOut(t *testing.T) {
	type budget = policyv1.PodDisruptionBudget
	for name, test := range map[string]struct {
		change func(*budget)
		worth  bool
	}{
		"status":     {func(b *budget) { b.Status.CurrentHealthy = 3 }, false},
		"spec":       {func(b *budget) { b.Generation++ }, true},
		"made anew":  {func(b *budget) { b.UID = "another" }, true},
		"label":      {func(b *budget) { b.Labels = map[string]string{"team": "a"} }, true},
		"annotation": {func(b *budget) { b.Annotations = map[string]string{"note": "a"} }, true},
		"orphaned":   {func(b *budget) { b.OwnerReferences = nil }, true},
	} {
		was := &budget{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1", OwnerReferences: []metav1.OwnerReference{{Name: "test"}}}}
		is := was.DeepCopy()
		is.ResourceVersion = "2"
		test.change(is)
		assert.Equal(t, test.worth, ExceptStatus().Update(event.UpdateEvent{ObjectOld: was, ObjectNew: is}), name)
	}
}
