package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
)

func autoscaling(most int32) change {
	return func(w *world) { w.spec.Autoscaling = &arcusv1.Autoscaling{MaxReplicas: most} }
}

// busy returns five minutes in which each node has used all of its threads.
func busy(w *world) (load Load) {
	for minute := range 6 {
		load.Sample = autoscale.Sample{At: now.Add(time.Duration(minute-5) * time.Minute), Nodes: map[string]agentapi.Figures{}}
		for _, pod := range w.fleet.Pods {
			load.Sample.Nodes[pod.Name] = agentapi.Figures{CPUSeconds: float64(minute * 60 * 4), MaxBytes: 1, MaxConnections: 1}
		}
		load.History.Add(load.Sample, Policy(w.cache))
	}
	return load
}

func TestAutoscale(t *testing.T) {
	for name, test := range map[string]struct {
		change      change
		size        int32
		hold, limit string
	}{
		"grows":                     {func(*world) {}, 4, "", ""},
		"up to its bound":           {autoscaling(3), 3, "", arcusv1.ReasonAtMaximum},
		"while a purge is owed":     {owing("refused"), 4, "", ""},
		"not during an update":      {moreThreads, 2, arcusv1.ReasonHolding, ""},
		"not under a refused spec":  {refused, 2, arcusv1.ReasonHolding, ""},
		"not while paused":          {paused, 2, arcusv1.ReasonHolding, ""},
		"not while keys move":       {func(w *world) { w.ensemble.Handovers.Record = &agentapi.Handover{} }, 2, arcusv1.ReasonHolding, ""},
		"not without all figures":   {func(w *world) { w.fleet.Pod(1).Object.UID = "new" }, 2, arcusv1.ReasonFiguresMissing, ""},
		"obeys a new bound at once": {autoscaling(1), 1, arcusv1.ReasonHolding, ""},
	} {
		w := settled(autoscaling(9))
		load, seen := busy(w), w.apply(test.change).observe()
		scaling := Autoscale(seen, load, MayAutoscale(seen))
		assert.Equal(t, []any{test.size, test.hold, test.limit}, []any{scaling.Status.Replicas, reasonOf(scaling.Hold), reasonOf(scaling.Limit)}, name)
		assert.Equal(t, test.size != 2, scaling.Decision != nil, name)
	}
}

func TestOnlyAStoredSizeTakesEffect(t *testing.T) {
	w := settled(autoscaling(9))
	seen := w.observe()
	report := Describe(seen, Result{}, Autoscale(seen, busy(w), true), nil)
	assert.Equal(t, []string{"2/4", arcusv1.ReasonScaling}, []string{report.Status.Ready, reasonOf(report.Summary.Progress)})
	assert.Empty(t, nextSteps(t, w))
	w.cache.Status = report.Status
	assert.Equal(t, "size 4", nextSteps(t, w))
	assert.Equal(t, "size 0", nextSteps(t, w.apply(scaled(0))))
}

func TestSampleIsDue(t *testing.T) {
	w := settled(autoscaling(9))
	seen, load := w.observe(), busy(w)
	assert.False(t, SampleIsDue(seen, load, true))
	seen.Now = now.Add(30 * time.Second)
	assert.True(t, SampleIsDue(seen, load, true))
	assert.False(t, SampleIsDue(seen, load, false), "the metrics can wait")

	w.fleet.Pod(1).Object.UID = "new"
	assert.True(t, SampleIsDue(w.observe(), load, true))
	load.Incomplete = true
	assert.False(t, SampleIsDue(w.observe(), load, true), "a silent pod is not asked in every pass")
}
