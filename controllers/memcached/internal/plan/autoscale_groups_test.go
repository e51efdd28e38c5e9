package plan

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/autoscale"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// frontsBusy returns two minutes in which each pod's front has used so many cores, with a change after the first.
func frontsBusy(w *world, cores map[string]float64, meanwhile ...change) (load Load) {
	for minute := range 3 {
		if minute == 2 {
			w.apply(meanwhile...)
		}
		load.Sample = autoscale.Sample{At: now.Add(time.Duration(minute-2) * time.Minute), Nodes: map[string]agentapi.Figures{}}
		for _, pod := range w.fleet.Pods {
			used := cores[strings.TrimPrefix(pod.Name, "test-arcus-mc-")]
			load.Sample.Nodes[pod.Name] = agentapi.Figures{AgentCPUSeconds: float64(minute) * 60 * used, Commands: int64(minute), MaxBytes: 1, MaxConnections: 1}
		}
		load.History.Add(Demand(w.observe(), load.Sample), Policy(w.cache))
	}
	return load
}

var busyMasters = map[string]float64{"g0-0": 0.85, "g1-0": 0.85}

func switchedOver(w *world) {
	swap := strings.NewReplacer("g0^M^", "g0^S^", "g0^S^", "g0^M^")
	for i, entry := range w.ensemble.Ring {
		w.ensemble.Ring[i] = registry.Entry(swap.Replace(string(entry)))
	}
}

func TestGroupsAreJudgedByTheirMasters(t *testing.T) {
	purge := func(failure string) change {
		return reports(0, agentapi.Handover{FromGroups: 2, ToGroups: 2, Step: agentapi.Scrubbing, Failure: failure})
	}
	everyone := map[string]float64{"g0-0": 0.85, "g0-1": 0.85, "g1-0": 0.85, "g1-1": 0.85}
	for name, test := range map[string]struct {
		cores     map[string]float64
		meanwhile []change
		size      int32
		hold      string
	}{
		"busy masters":          {busyMasters, nil, 3, ""},
		"busy slaves":           {map[string]float64{"g0-1": 1, "g1-1": 1}, nil, 2, ""},
		"both":                  {everyone, nil, 3, ""},
		"a switchover":          {everyone, []change{switchedOver}, 2, ""},
		"a fill that has ended": {busyMasters, []change{func(w *world) { w.fleet.Pod(1).Agent.JoinedAt = now }}, 2, ""},
		"a fill":                {busyMasters, []change{beingFilled(1)}, 2, arcusv1.ReasonHolding},
		"a move":                {busyMasters, []change{ownedBy(1, 2)}, 2, arcusv1.ReasonHolding},
		"its purge":             {busyMasters, []change{purge("")}, 2, arcusv1.ReasonHolding},
		"a purge that fails":    {busyMasters, []change{purge("no answer")}, 3, ""},
	} {
		w := owningGroups(autoscaling(9))
		load, seen := frontsBusy(w, test.cores, test.meanwhile...), w.observe()
		scaling := Autoscale(seen, load, MayAutoscale(seen))
		assert.Equal(t, []any{test.size, test.hold}, []any{scaling.Status.Replicas, reasonOf(scaling.Hold)}, name)
	}
}

func TestAGroupThatIsOnItsWayOutShowsNoDemand(t *testing.T) {
	w := owningGroups(autoscaling(1), asked(1), ownedBy(1, 1))
	demand := Demand(w.observe(), frontsBusy(w, map[string]float64{"g0-0": 0.5, "g1-0": 1}).Sample)
	assert.Len(t, demand.Nodes, 1)
	for _, figures := range demand.Nodes {
		assert.InDelta(t, 60, figures.AgentCPUSeconds, 0)
	}
}

func TestAutoscalingSpeaksOfGroups(t *testing.T) {
	w := owningGroups(autoscaling(3))
	scaling := Autoscale(w.observe(), frontsBusy(w, map[string]float64{"g0-0": 1, "g1-0": 1}), true)
	assert.Equal(t, "From 2 to 3 groups: CPU use is 100%, and the target 60%", scaling.Status.LastDecision)
	assert.Contains(t, scaling.Limit.Message, "more than 3 groups")
}

func TestCoresOf(t *testing.T) {
	limited := func(cpu string) change {
		return func(w *world) {
			w.spec.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
		}
	}
	for want, changes := range map[[2]float64][]change{
		{4, 0}: nil, {3, 0}: {limited("3")}, {1, 2}: {replicated}, {1, 1.5}: {replicated, limited("1500m")}, {0.5, 0.5}: {replicated, limited("500m")},
	} {
		server, withFront := coresOf(settled(changes...).cache)
		assert.Equal(t, want, [2]float64{server, withFront})
	}
}

func TestOnlyGroupsOfTheOpenSourceServerAutoscale(t *testing.T) {
	statusLost := func(w *world) { w.cache.Status = arcusv1.ArcusMemcachedStatus{} }
	chosen := func(w *world) { w.cache.Status.Autoscaling = &arcusv1.AutoscalingStatus{Replicas: 1} }
	for name, test := range map[string]struct {
		changes []change
		hold    string
	}{
		"Enterprise":                  {nil, arcusv1.ReasonNotWithEnterprise},
		"with a size that was chosen": {[]change{chosen}, arcusv1.ReasonNotWithEnterprise},
		"without pods":                {[]change{noWorkload}, arcusv1.ReasonNotWithEnterprise},
		"without a status":            {[]change{statusLost}, arcusv1.ReasonNotWithEnterprise},
		"without either":              {[]change{noWorkload, statusLost}, arcusv1.ReasonHolding},
	} {
		seen := groupsBy(agentapi.ByServer).apply(test.changes...).apply(autoscaling(1)).observe()
		scaling := Autoscale(seen, Load{}, MayAutoscale(seen))
		assert.Equal(t, []any{int32(2), test.hold, false}, []any{seen.Spec.Replicas, reasonOf(scaling.Hold), MayAutoscale(seen)}, name)
		assert.Nil(t, scaling.Status, name)
	}

	seen := owningGroups(autoscaling(1), statusLost).observe()
	assert.Equal(t, "From 2 to 1 groups: spec.autoscaling allows from 1 to 1", Autoscale(seen, Load{}, MayAutoscale(seen)).Status.LastDecision)
}
