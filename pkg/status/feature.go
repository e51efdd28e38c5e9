package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// Feature is an optional part of a spec. It has a condition while it is wanted, and no bearing on the others.
type Feature struct {
	Type   string
	Wanted bool
	// Obstacle is why it is not in effect, and Remark what there is to say if it is.
	Obstacle, Remark *Cause
}

// write leaves the condition as it is if the pass did not get to the feature.
func (f *Feature) write(conditions *[]metav1.Condition, generation int64) {
	switch {
	case f == nil:
	case !f.Wanted:
		meta.RemoveStatusCondition(conditions, f.Type)
	case f.Obstacle != nil:
		setCondition(conditions, generation, f.Type, false, f.Obstacle)
	default:
		setCondition(conditions, generation, f.Type, true, f.Remark)
	}
}

func setCondition(conditions *[]metav1.Condition, generation int64, conditionType string, holds bool, cause *Cause) {
	condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: arcusv1.ReasonAsExpected, ObservedGeneration: generation}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	if cause != nil {
		condition.Reason, condition.Message = cause.Reason, cause.Message
	}
	meta.SetStatusCondition(conditions, condition)
}
