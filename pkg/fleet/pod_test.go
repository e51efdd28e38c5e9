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
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func TestDiagnose(t *testing.T) {
	const crashed = `containerStatuses: [{name: c, lastState: {terminated: {exitCode: 1, message: bad flag}}}]`
	for _, test := range []struct {
		status        string
		agent         *agentapi.Status
		age           time.Duration
		reason, words string
	}{
		{status: `containerStatuses: [{name: c, state: {waiting: {reason: ContainerCreating}}}]`},
		{status: `phase: Running`, age: time.Hour, agent: &agentapi.Status{Phase: agentapi.Staging, Crash: "earlier"}},
		{status: `phase: Running`, age: time.Hour, agent: &agentapi.Status{Phase: agentapi.Joined, JoinedAt: now}},
		{status: `phase: Running`, age: time.Hour, agent: &agentapi.Status{JoinedAt: now.Add(-time.Hour)}, reason: "NotServing", words: "events"},
		{status: `phase: Pending`, age: time.Hour, reason: "NotServing", words: "events"},
		{status: `conditions: [{type: PodScheduled, reason: Unschedulable, message: no room}]`, reason: "Unschedulable", words: "no room"},
		{status: `conditions: [{type: PodScheduled, reason: Unschedulable, message: pod has unbound immediate PersistentVolumeClaims}]`},
		{status: `{podIP: "::1", podIPs: [{ip: "::1"}]}`, reason: "NoIPv4Address", words: "::1"},
		{status: `podIPs: [{ip: "::1"}, {ip: 127.0.0.1}]`},
		{status: `initContainerStatuses: [{image: gone, state: {waiting: {reason: ImagePullBackOff}}}]`, reason: "ImagePullFailed", words: "gone"},
		{status: `containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError, message: no secret}}}]`, reason: "ContainerFailed", words: "no secret"},
		{status: `containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]`, reason: "ServerCrashing", words: "limits.memory"},
		{
			status: `containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError, message: container has runAsNonRoot and image will run as root}}}]`,
			reason: "ContainerFailed", words: "set runAsUser",
		},
		{status: crashed, reason: "ServerCrashing", words: "bad flag"},
		{status: crashed, agent: &agentapi.Status{}},
		{status: crashed, agent: &agentapi.Status{Obstacle: "no mapping"}, reason: "NotServing", words: "no mapping"},
		{status: `phase: Running`, agent: &agentapi.Status{Crash: "segfault"}, reason: "ServerCrashing", words: "segfault"},
	} {
		pod := &Pod{Name: "p", Agent: test.agent, Object: &corev1.Pod{}}
		pod.Object.CreationTimestamp = metav1.NewTime(now.Add(-test.age))
		require.NoError(t, yaml.UnmarshalStrict([]byte(test.status), &pod.Object.Status))
		cause := pod.Diagnose(now)
		if test.reason == "" {
			assert.Nil(t, cause, test.status)
			continue
		}
		require.NotNil(t, cause, test.status)
		assert.Equal(t, test.reason, cause.Reason)
		assert.Contains(t, cause.Message, test.words)
	}
}

func TestAnotherRenderingReplacesOnlyAPodThatCannotStart(t *testing.T) {
	template := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{resources.TemplateHashAnnotation: "new"}}}
	for status, want := range map[string]bool{
		`phase: Pending`: false,
		`containerStatuses: [{state: {running: {}}}]`:                             false,
		`initContainerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]`: true,
	} {
		pod := &Pod{Object: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}}}
		require.NoError(t, yaml.UnmarshalStrict([]byte(status), &pod.Object.Status))
		assert.Equal(t, want, new(Fleet).Outdated(pod, template, now), status)
	}
}
