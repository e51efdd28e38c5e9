package fleet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func TestLost(t *testing.T) {
	const (
		// What the kubelet reports, and what Kubernetes makes of it when a node falls silent.
		serving    = `{type: Ready, status: "True"}, {type: ContainersReady, status: "True"}`
		stopping   = `{type: Ready, status: "False"}, {type: ContainersReady, status: "False", lastTransitionTime: "2025-12-31T23:59:05Z"}`
		unready    = `{type: Ready, status: "False"}, {type: ContainersReady, status: "False", lastTransitionTime: "2025-12-31T23:00:00Z"}`
		gated      = `{type: Ready, status: "False", reason: ReadinessGatesNotReady}, {type: ContainersReady, status: "True"}`
		silentNode = `{type: Ready, status: "False"}, {type: ContainersReady, status: "True"}`

		tainted = `{type: DisruptionTarget, status: "True", reason: DeletionByTaintManager, lastTransitionTime: "2025-12-31T23:59:00Z"}, `
		drained = `{type: DisruptionTarget, status: "True", reason: EvictionByEvictionAPI, lastTransitionTime: "2025-12-31T23:59:00Z"}, `

		grace = 10 * time.Minute
	)
	leaving := &agentapi.Status{Phase: agentapi.Leaving}
	for name, test := range map[string]struct {
		conditions string
		since      time.Duration
		agent      *agentapi.Status
		lost       bool
	}{
		"a leaver that is too busy to answer, or has exited": {conditions: stopping, since: 9 * time.Minute},
		"one whose kubelet is slow":                          {conditions: serving, since: time.Minute},
		"one with a readiness gate":                          {conditions: gated, since: time.Minute},
		"one that a drain evicted":                           {conditions: drained + unready, since: time.Minute},
		"one that a healthy node's taint evicted":            {conditions: tainted + stopping, since: time.Minute},
		"one that has just been killed":                      {conditions: stopping, since: grace + time.Second},
		"one that should have been killed long ago":          {conditions: stopping, since: grace + time.Minute, agent: leaving, lost: true},

		"on a silent node, at first":      {conditions: silentNode, since: 29 * time.Second},
		"on a silent node":                {conditions: silentNode, since: 31 * time.Second, lost: true},
		"with an agent that was not told": {conditions: silentNode, since: time.Minute, agent: &agentapi.Status{Phase: agentapi.Joined}, lost: true},
		"with an agent that is at work":   {conditions: silentNode, since: time.Minute, agent: leaving},
		"unready before its node went":    {conditions: tainted + unready, since: time.Minute, lost: true},
		"never started":                   {conditions: tainted, since: time.Minute, lost: true},
	} {
		pod := &Pod{Agent: test.agent, Object: &corev1.Pod{}}
		require.NoError(t, yaml.UnmarshalStrict([]byte("["+test.conditions+"]"), &pod.Object.Status.Conditions))
		assert.False(t, pod.Lost(now), "%s, before its deletion", name)
		pod.Object.DeletionTimestamp, pod.Object.DeletionGracePeriodSeconds = new(metav1.NewTime(now.Add(grace-test.since))), new(int64(grace.Seconds()))
		assert.Equal(t, test.lost, pod.Lost(now), name)
	}
}
