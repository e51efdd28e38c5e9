package upgradeable

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

var (
	start    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	resizing = status.Because(arcusv1.ReasonScaling, "resizing")
)

func ensemble(summary status.Summary, since time.Time) []arcusv1.ArcusZookeeper {
	z := arcusv1.ArcusZookeeper{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "zk"}}
	summary.Write(&z.Status.ClusterStatus, 1)
	meta.FindStatusCondition(z.Status.Conditions, arcusv1.ConditionReady).LastTransitionTime.Time = since
	return []arcusv1.ArcusZookeeper{z}
}

func TestOnlyAResizeThatMovesHoldsAnUpgrade(t *testing.T) {
	held := decide(nil, ensemble(status.Summary{Progress: resizing}, start), start)
	assert.Equal(t, metav1.ConditionFalse, held.Status)
	assert.Contains(t, held.Message, "shop/zk")

	for name, ensembles := range map[string][]arcusv1.ArcusZookeeper{
		"none":      nil,
		"no status": {{}},
		"settled":   ensemble(status.Summary{}, start),
		"updating":  ensemble(status.Summary{Progress: status.Because(arcusv1.ReasonUpdating, "updating")}, start),
		"faulty":    ensemble(status.Summary{Progress: resizing, Fault: status.Because(arcusv1.ReasonUnschedulable, "no room")}, start),
		"paused":    ensemble(status.Summary{Progress: resizing, Paused: true}, start),
		"stuck":     ensemble(status.Summary{Progress: resizing}, start.Add(-longestHold-time.Second)),
	} {
		assert.Equal(t, metav1.ConditionTrue, decide(&held, ensembles, start).Status, name)
	}
}

func TestResizesThatFollowEachOtherCannotHoldForEver(t *testing.T) {
	var conditions []metav1.Condition
	step := func(minute int, summary status.Summary) metav1.ConditionStatus {
		now := start.Add(time.Duration(minute) * time.Minute)
		meta.SetStatusCondition(&conditions, decide(meta.FindStatusCondition(conditions, "Upgradeable"), ensemble(summary, now), now))
		return conditions[0].Status
	}
	for minute := range 30 {
		assert.Equal(t, minute > 10, step(minute, status.Summary{Progress: resizing}) == metav1.ConditionTrue, "minute %d", minute)
	}
	assert.Equal(t, metav1.ConditionTrue, step(30, status.Summary{}))
	assert.Equal(t, metav1.ConditionFalse, step(31, status.Summary{Progress: resizing}), "the next resize is protected again")
}
