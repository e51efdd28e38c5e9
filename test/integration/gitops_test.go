//go:build integration

package integration

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

// argoHealth runs the shipped script as Argo CD does: on the global obj, and without Lua's string library.
func argoHealth(t testing.TB, object *unstructured.Unstructured) (health, message string) {
	var patch corev1.ConfigMap
	text, err := os.ReadFile("../../examples/argocd/health.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(text, &patch))

	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object.Object))
	require.NoError(t, state.DoString(patch.Data["resource.customizations.health.jam2in.com_"+object.GetKind()]))
	result := state.Get(-1)
	return state.GetField(result, "status").String(), state.GetField(result, "message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, element := range value {
			table.Append(toLua(state, element))
		}
	case map[string]any:
		for key, child := range value {
			table.RawSetString(key, toLua(state, child))
		}
	}
	return table
}

// assertJudged checks what Flux's library and Argo CD make of the resource named "test".
func (s *scene) assertJudged(kind string, byFlux kstatus.Status, byArgo, words string) {
	s.Helper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(arcusv1.GroupVersion.WithKind(kind))
	result, err := kstatus.Compute(kube.Get(s, s.Namespace, "test", object))
	require.NoError(s, err)
	assert.Equal(s, byFlux, result.Status, result.Message)
	health, message := argoHealth(s, object)
	assert.Equal(s, byArgo, health)
	assert.Contains(s, message, words)
}

func tellsGitOpsToolsItsHealth(s *scene) {
	const kind = arcusv1.MemcachedKind
	s.stopOperator()
	cache := s.create("test", 1)
	s.assertJudged(kind, kstatus.InProgressStatus, "Progressing", "waiting for the operator")

	s.kubelet.with(func() { s.kubelet.frozen = []string{workload + "-0"} })
	s.restartOperator()
	cache.Await(arcusv1.ConditionReconciling, metav1.ConditionTrue, arcusv1.ReasonStarting, "to join")
	s.assertJudged(kind, kstatus.InProgressStatus, "Progressing", "to join")
	s.kubelet.with(func() { s.kubelet.frozen = nil })
	good := cache.AwaitReady().Spec
	s.assertJudged(kind, kstatus.CurrentStatus, "Healthy", "")

	s.stopOperator()
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "unpullable" })
	s.assertJudged(kind, kstatus.InProgressStatus, "Progressing", "waiting for the operator")
	s.restartOperator()
	cache.AwaitFault(arcusv1.ReasonImagePullFailed, "")
	s.assertJudged(kind, kstatus.InProgressStatus, "Degraded", "cannot pull")

	cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Mi")}
	})
	cache.AwaitFault(arcusv1.ReasonInvalidSpec, "")
	s.assertJudged(kind, kstatus.FailedStatus, "Degraded", "limits.memory")

	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec = good })
	cache.AwaitReady()
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Paused = true })
	cache.AwaitReady()
	s.assertJudged(kind, kstatus.CurrentStatus, "Suspended", "paused")
	cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Replicas = new(int32(2)) })
	cache.Await(arcusv1.ConditionReady, metav1.ConditionFalse, arcusv1.ReasonScaling, "")
	s.assertJudged(kind, kstatus.InProgressStatus, "Suspended", "paused")
}

func tellsGitOpsToolsAnEnsemblesHealth(s *scene) {
	const kind = arcusv1.ZookeeperKind
	s.stopOperator()
	ensemble := s.Ensemble("test").Create(func(z *arcusv1.ArcusZookeeper) {
		z.Spec.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1Mi")}
	})
	s.assertJudged(kind, kstatus.InProgressStatus, "Progressing", "waiting for the operator")
	s.restartOperator()
	ensemble.AwaitFault(arcusv1.ReasonInvalidSpec, "")
	s.assertJudged(kind, kstatus.FailedStatus, "Degraded", "limits.memory")
}
