package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func containerDied(w *world) {
	pod := w.fleet.Pod(1)
	pod.Agent, pod.Object.Status.ContainerStatuses[0].State = nil, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
}

func TestHealingGoesOnWhateverElseIsWrong(t *testing.T) {
	stuck := func(w *world) { w.fleet.Pod(0).Object.DeletionTimestamp = new(metav1.NewTime(now.Add(-time.Hour))) }
	allowing := func(server string) change {
		return func(w *world) { w.operator.AllowedServers = zookeeper.Allowlist{server} }
	}
	naming := func(server string) change { return func(w *world) { w.spec.ZookeeperServers = []string{server} } }
	for name, test := range map[string]struct {
		changes          []change
		evicts, restores bool
	}{
		"nothing else":                      {nil, true, false},
		"a refused spec":                    {[]change{refused}, true, true},
		"a failed read":                     {[]change{unreadable}, true, true},
		"a malformed address":               {[]change{naming("a b")}, true, true},
		"a forbidden address":               {[]change{allowing(home), naming("other")}, true, true},
		"a mistyped address":                {[]change{naming("other")}, true, true},
		"a damaged znode":                   {[]change{func(w *world) { w.ensemble.Handovers, w.ensemble.Err = nil, assert.AnError }}, true, true},
		"an ensemble that is forbidden now": {[]change{allowing("other:2181")}, false, false},
		"no registration":                   {[]change{func(w *world) { w.cache.Annotations = nil }}, false, false},
	} {
		healing := Next(settled().apply(stuck, containerDied).apply(test.changes...).observe()).Healing
		assert.Equal(t, []int32{0}, healing.Lost, name)
		assert.Equal(t, test.evicts, len(healing.Suspects) == 1, name)
		assert.Equal(t, test.restores, len(healing.Registrations) == 1, name)
	}

	healing := Next(settled().apply(refused, scaled(9)).observe()).Healing
	assert.Len(t, healing.Registrations[0].Nodes, 2, "nothing of the refused spec takes effect")
	assert.Zero(t, Next(settled().apply(func(w *world) { w.fleet.Set, w.fleet.Pods = nil, nil }).observe()).Healing,
		"the entries of a cache that has run nothing are somebody else's")
}

func TestJudge(t *testing.T) {
	readdressed := func(w *world) { w.fleet.Pod(1).Object.Status.PodIPs[0].IP = "10.9.9.9" }
	silent := func(w *world) { w.fleet.Pod(1).Agent = nil }
	for name, test := range map[string]struct {
		changes []change
		want    Verdict
	}{
		"serving":                    {nil, MayBeAlive},
		"silent":                     {[]change{silent}, MayBeAlive},
		"dead":                       {[]change{containerDied}, ContainerDied},
		"back ahead of its status":   {[]change{containerDied, func(w *world) { w.fleet.Pod(1).Agent = &agentapi.Status{} }}, MayBeAlive},
		"gone":                       {[]change{func(w *world) { w.fleet.Pod(1).Object = nil }}, PodIsGone},
		"answering at a new address": {[]change{readdressed}, PodIsGone},
		"silent at a new address":    {[]change{readdressed, silent}, MayBeAlive},
	} {
		w := settled().apply(test.changes...)
		assert.Equal(t, test.want, Judge(w.ensemble.Ring[1], w.fleet.Pod(1)), name)
	}
}
