package status

import (
	"time"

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

// conditionWriter sets the conditions that describe one generation.
type conditionWriter struct {
	conditions *[]metav1.Condition
	generation int64
	now        time.Time
}

// setFeature leaves the condition as it is if the pass did not get to the feature.
func (w conditionWriter) setFeature(f *Feature) {
	switch {
	case f == nil:
	case !f.Wanted:
		meta.RemoveStatusCondition(w.conditions, f.Type)
	case f.Obstacle != nil:
		w.set(f.Type, false, f.Obstacle)
	default:
		w.set(f.Type, true, f.Remark)
	}
}

func (w conditionWriter) set(conditionType string, holds bool, cause *Cause) {
	condition := metav1.Condition{
		Type: conditionType, Status: metav1.ConditionFalse, Reason: arcusv1.ReasonAsExpected,
		ObservedGeneration: w.generation, LastTransitionTime: metav1.NewTime(w.now),
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	if cause != nil {
		condition.Reason, condition.Message = cause.Reason, cause.Message
	}
	meta.SetStatusCondition(w.conditions, condition)
}
