package plan

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
)

const vacancy = registry.Entry("g0^M^127.1.0.1:1-vacant")

// groupsBy returns two settled groups, with the ordinals 0, 1 and 3, 4. Their status knows of their slaves.
func groupsBy(replicator agentapi.Replicator) *world {
	w := settled(replicated)
	for _, pod := range w.fleet.Pods {
		pod.Agent.ReplicatedBy, pod.Agent.Role = replicator, agentapi.Slave
	}
	w.cache.Status = Describe(w.observe(), Result{}, Scaling{}, nil).Status
	return w
}

func beingFilled(ordinal int32) change {
	return func(w *world) {
		w.leaveRing(ordinal)
		w.fleet.Pod(ordinal).Agent.Phase = agentapi.Syncing
	}
}

// crashing leaves the members listed, as they are when no other is left to remove them.
func crashing(ordinals ...int32) change {
	return func(w *world) {
		for _, ordinal := range ordinals {
			agent := w.fleet.Pod(ordinal).Agent
			agent.Phase, agent.Crash = agentapi.Starting, "exit status 1"
		}
	}
}

func gone(ordinals ...int32) change {
	return func(w *world) {
		for _, ordinal := range ordinals {
			w.fleet.Pod(ordinal).Object, w.fleet.Pod(ordinal).Agent = nil, nil
		}
	}
}

func vacated(w *world) {
	w.leaveRing(0)
	w.leaveRing(1)
	w.ensemble.Ring = append(w.ensemble.Ring, vacancy)
}

// stranger makes a younger member an Enterprise server that has founded a group of its own.
func stranger(w *world) {
	pod := w.addPod(4)
	pod.Agent.ReplicatedBy, pod.Object.CreationTimestamp = agentapi.ByServer, metav1.NewTime(now.Add(time.Second))
}

func TestNextStepWhereAgentsReplicate(t *testing.T) {
	terminating := func(w *world) { w.fleet.Pod(0).Object.DeletionTimestamp = new(metav1.NewTime(now.Add(time.Minute))) }
	exited := func(w *world) {
		for _, pod := range w.fleet.Pods[:2] {
			pod.Agent, pod.Object.Status.Conditions = nil, nil
			pod.Object.Status.ContainerStatuses[0].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}}
		}
	}
	upToDate := func(w *world) { w.addPod(4).Agent.ReplicatedBy = agentapi.ByAgent }
	for name, test := range map[string]struct {
		changes []change
		want    string
	}{
		"waits for a member that is being filled":     {[]change{moreThreads, upToDate, beingFilled(4)}, ""},
		"but replaces one that is outdated":           {[]change{moreThreads, beingFilled(1)}, "restart 1"},
		"unless its master is waiting for it":         {[]change{moreThreads, beingFilled(1), terminating}, ""},
		"waits while a dead slave is listed":          {[]change{moreThreads, gone(1)}, ""},
		"heals a group whose listed servers crash":    {[]change{moreThreads, crashing(0, 1)}, "restart 0"},
		"or whose listed containers do":               {[]change{moreThreads, exited}, "restart 0"},
		"keeps the seats of a vacant group":           {[]change{gone(0, 1), vacated}, ""},
		"removes a vacant group at once":              {[]change{gone(0, 1), vacated, scaled(0)}, "g0 seats 0, g1 seats 1"},
		"gives no master up for the other edition":    {[]change{moreThreads, stranger}, ""},
		"replaces that edition once the spec is back": {[]change{moreThreads, stranger, func(w *world) { w.spec.Configuration.Threads-- }}, "restart 4"},
	} {
		assert.Equal(t, test.want, nextSteps(t, groupsBy(agentapi.ByAgent).apply(test.changes...)), name)
	}
}

func TestAnUpgradeLeavesEnterprisePodsAlone(t *testing.T) {
	w := groupsBy("")
	older := w.checkSpec()
	older.AgentReplicates = false
	for _, pod := range w.fleet.Pods {
		template := older.PodTemplate()
		pod.Object.Annotations, pod.Object.Spec.Containers, pod.Agent.Capabilities = template.Annotations, template.Spec.Containers, nil
	}
	assert.Empty(t, nextSteps(t, w))
	assert.Equal(t, "Server", Describe(w.observe(), Result{}, Scaling{}, nil).Status.ReplicatedBy)
	w.spec.Configuration.Memlimit--
	assert.Equal(t, "tune 0, tune 1, tune 3, tune 4", nextSteps(t, w), "they need no room for a front")
}

func TestOnlyAGroupWithoutAnyListedPodIsDeserted(t *testing.T) {
	outsider := func(w *world) { w.ensemble.Ring = append(w.ensemble.Ring, "g0^S^10.9.9.9:11211-elsewhere") }
	for name, test := range map[string]struct {
		changes []change
		want    []Deserted
	}{
		"one pod gone":                 {changes: []change{gone(0)}},
		"both crashing":                {changes: []change{crashing(0, 1)}},
		"both gone":                    {[]change{gone(0, 1)}, []Deserted{{home, "g0"}}},
		"under a refused spec":         {[]change{gone(0, 1), refused}, []Deserted{{home, "g0"}}},
		"the other still being filled": {[]change{gone(0), beingFilled(1)}, []Deserted{{home, "g0"}}},
		"beside somebody else's node":  {changes: []change{gone(0, 1), outsider}},
		"vacant already":               {changes: []change{gone(0, 1), vacated}},
	} {
		assert.Equal(t, test.want, Next(groupsBy(agentapi.ByAgent).apply(test.changes...).observe()).Healing.Deserted, name)
	}
}

func TestDescribeReplication(t *testing.T) {
	refusing := func(version string, capabilities []agentapi.Capability) change {
		return func(w *world) {
			w.leaveRing(0)
			w.fleet.Pod(0).Agent = &agentapi.Status{Phase: agentapi.Starting, OpenSourceVersion: version, Capabilities: capabilities}
			w.fleet.Pod(0).Object.Annotations[resources.AgentImageAnnotation] = "operator:0"
		}
	}
	reusedAddress := func(w *world) {
		w.fleet.Pod(4).Object.Status.PodIPs = w.fleet.Pod(0).Object.Status.PodIPs
		w.apply(gone(0), beingFilled(4))
	}
	listedEarly := func(w *world) { w.fleet.Pod(1).Agent.Phase = agentapi.Syncing }
	byAgent := func(changes ...change) *world { return groupsBy(agentapi.ByAgent).apply(changes...) }
	for name, test := range map[string]struct {
		world         *world
		reason, words string
	}{
		"settled":               {world: byAgent()},
		"a member being filled": {byAgent(beingFilled(1)), "NoSlave", "only copy; waiting until pod test-arcus-mc-g0-1 is in sync"},
		"an Enterprise slave":   {groupsBy(agentapi.ByServer).apply(listedEarly), "Starting", "pod test-arcus-mc-g0-1 has had time to sync"},
		"a vacant group":        {byAgent(gone(0, 1), vacated), "NoMaster", "group g0 has no master"},
		"a dead group":          {byAgent(crashing(0, 1)), "ServerCrashing", "group g0 has no master"},
		"both editions":         {byAgent(stranger), "InvalidSpec", "pod test-arcus-mc-g1-1 cannot copy the older pods"},
		"an old server":         {byAgent(refusing("1.11.7", agentapi.Capabilities())), "NotEnterprise", "set spec.image.name to ARCUS 1.15.0 or later"},
		"an old agent":          {byAgent(refusing("1.15.0", nil)), "NotEnterprise", "lacks OpenSourceReplication: run \"kubectl arcus restart\""},
	} {
		summary := Describe(test.world.observe(), Result{}, Scaling{}, nil).Summary
		cause := cmp.Or(summary.Fault, summary.Progress, &status.Cause{})
		assert.Equal(t, test.reason, cause.Reason, name)
		assert.Contains(t, cause.Message, test.words, name)
	}

	assert.Equal(t, arcusv1.ReplicationGroup{Name: "g1", Master: "test-arcus-mc-g1-0"},
		Describe(byAgent(reusedAddress).observe(), Result{}, Scaling{}, nil).Status.Groups[1], "the entry of a dead member is not its successor's")
	assert.Equal(t, "Agent", Describe(byAgent(gone(0, 1, 3, 4)).observe(), Result{}, Scaling{}, nil).Status.ReplicatedBy, "it is remembered")
	for replicator, want := range map[agentapi.Replicator]string{agentapi.ByAgent: arcusv1.ReasonSettingIgnored, agentapi.ByServer: ""} {
		w := groupsBy(replicator)
		w.spec.Replication.ConfigMap = &arcusv1.ConfigMapKey{Name: "settings"}
		assert.Equal(t, want, reasonOf(Describe(w.observe(), Result{}, Scaling{}, nil).Summary.Risk))
	}
}
