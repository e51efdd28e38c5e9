package fleet

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

func TestRequireAgentNamesTheCure(t *testing.T) {
	const later = agentapi.Capability("Later")
	unable, able := &agentapi.Status{}, &agentapi.Status{Capabilities: append(agentapi.Capabilities(), later)}
	from := func(image string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Annotations: map[string]string{resources.AgentImageAnnotation: image}}
	}
	pod := func(image string, answer *agentapi.Status) *Pod {
		return &Pod{Object: &corev1.Pod{ObjectMeta: from(image)}, Agent: answer}
	}
	const tooOld, unknown = arcusv1.ReasonAgentTooOld, arcusv1.ReasonAgentUnknown
	for name, c := range map[string]struct {
		template      string
		pods          []*Pod
		automatic     bool
		reason, words string
	}{
		"a new cluster":                 {template: "new", pods: []*Pod{{}}},
		"the operator's agents, silent": {template: "new", pods: []*Pod{pod("new", nil)}},
		"older agents that are able":    {template: "old", pods: []*Pod{pod("old", able), pod("old", nil), {}}},
		"old agents": {
			template: "old", pods: []*Pod{pod("old", nil), pod("old", unable)}, reason: tooOld,
			words: "spec.x needs a newer agent than that of pod 1, which lacks Later: " +
				"set spec.image.upgradePolicy to Automatic for a rolling update to the agent in new",
		},
		"an update under way": {
			template: "new", pods: []*Pod{pod("old", unable), pod("new", able)}, automatic: true, reason: tooOld, words: "wait for the rolling update",
		},
		"an update that was called off": {
			template: "new", pods: []*Pod{pod("old", unable), pod("new", able)}, reason: tooOld, words: "kubectl arcus restart",
		},
		"an operator that offers an old agent": {
			template: "new", pods: []*Pod{pod("new", unable)}, automatic: true, reason: tooOld, words: "--agent-image",
		},
		"the last old agent is silent": {
			template: "new", pods: []*Pod{pod("old", nil), pod("new", able)}, automatic: true, reason: unknown, words: "the agent in old",
		},
		"no pods, and an old template": {template: "old", reason: unknown, words: "or set spec.image.upgradePolicy"},
	} {
		t.Run(name, func(t *testing.T) {
			f := &Fleet{Pods: c.pods, Set: &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Template: corev1.PodTemplateSpec{ObjectMeta: from(c.template)}}}}
			for i, pod := range f.Pods {
				pod.Name = fmt.Sprint(i)
			}
			var spec arcusv1.Image
			if c.automatic {
				spec.UpgradePolicy = arcusv1.UpgradeAutomatically
			}
			f.ChooseImages(spec, resources.Images{Agent: "new"})

			assert.Nil(t, f.RequireAgent(agentapi.KeyMigration, "spec.migration"), "every agent has it")
			cause := f.RequireAgent(later, "spec.x")
			if c.reason == "" {
				assert.Nil(t, cause)
				return
			}
			require.NotNil(t, cause)
			assert.Equal(t, c.reason, cause.Reason)
			assert.Contains(t, cause.Message, c.words)
		})
	}
}
