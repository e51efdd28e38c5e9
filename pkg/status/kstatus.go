package status

import (
	"slices"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// stallingReasons are the faults that no waiting cures. Flux gives up on these at once, and waits out the others.
var stallingReasons = []string{
	arcusv1.ReasonInvalidSpec, arcusv1.ReasonEnsembleNotAllowed, arcusv1.ReasonServiceCodeTaken, arcusv1.ReasonNotOwned,
	arcusv1.ReasonNotEnterprise, arcusv1.ReasonNoIPv4Address, arcusv1.ReasonNoSASL,
}

// kstatusConditions returns the two that kstatus reads. By its convention each is there only while it is true.
func (s Summary) kstatusConditions(unready *Cause) []*Feature {
	stalled := s.Fault != nil && slices.Contains(stallingReasons, s.Fault.Reason)
	return []*Feature{
		{Type: arcusv1.ConditionStalled, Wanted: stalled, Remark: unready},
		{Type: arcusv1.ConditionReconciling, Wanted: unready != nil && !stalled && !s.Paused, Remark: unready},
	}
}
