package upgradeable

import (
	"fmt"
	"slices"
	"time"

	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// The upgrade that is held back may be the fix for whatever is stuck.
const longestHold = 10 * time.Minute

const (
	reasonIdle          = "NoReconfiguration"
	reasonReconfiguring = "ZooKeeperReconfiguring"
	reasonHeldTooLong   = "HeldTooLong"
)

// decide returns the next Upgradeable condition. The current one may be nil.
func decide(current *metav1.Condition, ensembles []arcusv1.ArcusZookeeper, now time.Time) metav1.Condition {
	var resizing []string
	for i := range ensembles {
		if ensemble := &ensembles[i]; deservesHold(ensemble, now) {
			resizing = append(resizing, ensemble.Namespace+"/"+ensemble.Name)
		}
	}
	next := metav1.Condition{Type: operatorsv2.Upgradeable, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(now)}
	switch {
	case len(resizing) == 0:
		next.Reason, next.Message = reasonIdle, "No ensemble is changing its members"
	case current != nil && (current.Reason == reasonHeldTooLong ||
		current.Status == metav1.ConditionFalse && now.Sub(current.LastTransitionTime.Time) > longestHold):
		next.Reason, next.Message = reasonHeldTooLong, fmt.Sprintf("Ensembles have been changing their members for over %s", longestHold)
	default:
		next.Status, next.Reason = metav1.ConditionFalse, reasonReconfiguring
		next.Message = fmt.Sprintf("ArcusZookeeper %s is changing its members; upgrades wait up to %s", slices.Min(resizing), longestHold)
	}
	return next
}

// deservesHold leaves out an ensemble that is faulty, paused or stuck, since waiting does not help it.
func deservesHold(ensemble *arcusv1.ArcusZookeeper, now time.Time) bool {
	progressing := meta.FindStatusCondition(ensemble.Status.Conditions, arcusv1.ConditionProgressing)
	ready := meta.FindStatusCondition(ensemble.Status.Conditions, arcusv1.ConditionReady)
	return progressing != nil && progressing.Status == metav1.ConditionTrue && progressing.Reason == arcusv1.ReasonScaling &&
		ready != nil && now.Sub(ready.LastTransitionTime.Time) <= longestHold
}
