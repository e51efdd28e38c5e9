package plan

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/equality"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

func owing(failure string) change {
	return func(w *world) {
		w.ensemble.Purges = []registry.OwedPurge{{Node: "10.0.0.1:11211", Failure: failure}, {Node: "10.9.9.9:11211"}}
	}
}

func TestDescribe(t *testing.T) {
	oldAgents := func(w *world) {
		for _, pod := range w.fleet.Pods {
			pod.Agent.Capabilities = nil
		}
	}
	shadow := func(inUse bool) change { return func(w *world) { w.ensemble.Shadow = &Shadow{InUse: inUse} } }
	handover := func(w *world) {
		w.ensemble.Handovers.Record = &agentapi.Handover{ID: "A", Host: "test-arcus-mc-1.x", Direction: agentapi.Leave, Step: agentapi.Copying}
		w.fleet.Pod(1).Agent.Handover = new(*w.ensemble.Handovers.Record)
		w.fleet.Pod(1).Agent.Handover.Percent = 40
	}
	lostSlave := func(w *world) {
		w.cache.Status.Groups = []arcusv1.ReplicationGroup{{Name: "g0", Slaves: []string{"any"}}}
		w.leaveRing(1)
		w.fleet.Pod(1).Agent.JoinedAt = now
	}
	for name, test := range map[string]struct {
		world           *world
		progress, fault string
		words           string
	}{
		"settled":     {world: settled()},
		"scaling":     {settled().apply(scaled(3)), "Scaling", "", "to 3 nodes"},
		"updating":    {settled().apply(moreThreads), "Updating", "", "2 of 2 nodes to go"},
		"a hand-over": {settled().apply(handover), "Migrating", "", "pod test-arcus-mc-1 leaves: Copying, 40% copied"},

		"a purge":                       {settled().apply(owing("")), "Purging", "", "on pod test-arcus-mc-1, node 10.9.9.9:11211"},
		"a purge beside work":           {settled().apply(owing(""), scaled(3)), "Scaling", "", "3 nodes; deleting old copies"},
		"a purge that fails":            {settled().apply(owing("refused")), "Purging", "PurgeFailing", "restart it, which empties it (refused)"},
		"an unreadable record":          {settled().apply(func(w *world) { w.ensemble.PurgesErr = assert.AnError }), "", "PurgeFailing", "cannot tell"},
		"a purge without pods":          {world: settled(scaled(0)).apply(owing("refused"))},
		"a purge nobody can do":         {world: settled().apply(owing(""), oldAgents)},
		"a purge a silent agent may do": {settled().apply(owing(""), oldAgents, func(w *world) { w.fleet.Pod(0).Agent = nil }), "Purging", "", ""},
		"many purges": {
			settled().apply(func(w *world) { w.ensemble.Purges = make([]registry.OwedPurge, 8) }), "Purging", "", "and 3 more",
		},

		"an empty list in front": {settled().apply(shadow(false)), "", "HiddenFromClients", "/arcus_repl/cache_list/test first, and miss this cache: it is empty"},
		"a used list in front":   {settled().apply(shadow(true)), "", "HiddenFromClients", "another spec.serviceCode"},

		"settled groups": {world: settled(replicated)},
		"a lone master":  {settled(replicated).apply(lostSlave), "Starting", "NoSlave", "only copy; waiting until pod test-arcus-mc-g0-1 is in its group"},
	} {
		summary := Describe(test.world.observe(), Result{}, Scaling{}, nil).Summary
		assert.Equal(t, []string{test.progress, test.fault}, []string{reasonOf(summary.Progress), reasonOf(summary.Fault)}, name)
		assert.Contains(t, cmp.Or(summary.Fault, summary.Progress, &status.Cause{}).Message, test.words, name)
	}
}

func TestNothingChangesAnObservation(t *testing.T) {
	for _, sort := range []change{migrating, replicated, autoscaling(1)} {
		seen, twin := settled(sort).apply(moreThreads, owing("")).observe(), settled(sort).apply(moreThreads, owing("")).observe()
		Next(seen)
		Describe(seen, Result{Binding: "any"}, Autoscale(seen, Load{}, false), nil)
		assert.True(t, equality.Semantic.DeepEqual(twin.Spec.Cache, seen.Spec.Cache))
		assert.Equal(t, twin.Ensembles, seen.Ensembles)
		for i, pod := range seen.Fleet.Pods {
			assert.True(t, equality.Semantic.DeepEqual(twin.Fleet.Pods[i].Object, pod.Object))
		}
	}
}
