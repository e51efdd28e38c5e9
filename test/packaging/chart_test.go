//go:build integration

package packaging

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const chart = root + "charts/arcus-operator"

var template = []string{"template", "arcus-operator", chart, "--namespace", "arcus-system"}

// parse returns each object under "Kind namespace/name".
func parse(t *testing.T, manifests string) map[string]map[string]any {
	objects := map[string]map[string]any{}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object unstructured.Unstructured
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object.Object), document)
		objects[fmt.Sprintf("%s %s/%s", object.GetKind(), object.GetNamespace(), object.GetName())] = object.Object
	}
	return objects
}

func render(t *testing.T, settings ...string) string {
	return rig.Run(t, "helm", slices.Concat(template, settings)...)
}

// helmsOwn matches Helm's own marks, and the namespace in the names of cluster-wide objects.
var helmsOwn = regexp.MustCompile(`(?m)^ *app.kubernetes.io/(instance|version): .*\n|-arcus-system\b`)

func TestTheChartsServiceMonitorIsThatOfTheExample(t *testing.T) {
	got := parse(t, helmsOwn.ReplaceAllString(render(t, "--set", "metrics.serviceMonitor.enabled=true,metrics.serviceMonitor.labels.release=a"), ""))
	example, err := os.ReadFile(root + "examples/monitoring/operator.yaml")
	require.NoError(t, err)
	release, _, _ := unstructured.NestedString(got["ServiceMonitor arcus-system/arcus-operator"], "metadata", "labels", "release")
	assert.Equal(t, "a", release)
	for name, object := range parse(t, string(example)) {
		unstructured.RemoveNestedField(got[name], "metadata", "labels")
		assert.Equal(t, object, got[name], name)
	}
}

func TestTheChartInstallsWhatConfigDoes(t *testing.T) {
	got := parse(t, helmsOwn.ReplaceAllString(render(t), ""))
	want := parse(t, rig.Run(t, "kubectl", "kustomize", root+"config/default"))
	delete(want, "Namespace /arcus-system")
	for name, object := range want {
		if strings.HasPrefix(name, "CustomResourceDefinition") {
			unstructured.RemoveNestedField(object, "metadata", "labels", "app.kubernetes.io/name")
			unstructured.RemoveNestedField(got[name], "metadata", "labels", "app.kubernetes.io/name")
			if labels, _, _ := unstructured.NestedMap(object, "metadata", "labels"); len(labels) == 0 {
				unstructured.RemoveNestedField(object, "metadata", "labels")
			}
		}
		assert.Equal(t, object, got[name], name)
	}
	assert.Len(t, got, len(want))
	assert.Contains(t, rig.Run(t, "helm", "lint", "--strict", chart), "0 chart(s) failed")
}

func TestAChartForSomeNamespacesNeedsNothingClusterWide(t *testing.T) {
	objects := parse(t, render(t, "--set-json", `watchNamespaces=["shop","123"]`, "--set", "crds.install=false,metrics.enabled=false"))
	for name := range objects {
		assert.Regexp(t, `^\w+ (arcus-system|shop|123)/`, name)
	}
	assert.Contains(t, objects, "RoleBinding 123/arcus-operator-arcus-system")
}

func TestValuesReachTheDeployment(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0", 64)
	objects := parse(t, render(t, "--set-json", `{"image": {"repository": "mirror/operator", "digest": "`+digest+`"},
		"imagePullSecrets": [{"name": "key"}], "defaultImages": {"memcached": "mirror/arcus", "zookeeper": "mirror/zk", "agent": "mirror/agent"},
		"watchNamespaces": ["a", "b"], "allowedZookeeperServers": ["zk.a", "*.b"], "extraArgs": ["--zap-log-level=debug"],
		"metrics": {"enabled": false}, "replicas": 1, "podLabels": {"team": "cache", "app.kubernetes.io/name": "mine"},
		"podAnnotations": {"a": "b"}, "nodeSelector": {"pool": "infra"}, "tolerations": [{"key": "infra"}], "priorityClassName": "high",
		"extraEnv": [{"name": "GOMEMLIMIT", "value": "400MiB"}], "extraVolumes": [{"name": "certs", "secret": {"secretName": "tls"}}],
		"extraVolumeMounts": [{"name": "certs", "mountPath": "/certs"}]}`))
	var deployment appsv1.Deployment
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(objects["Deployment arcus-system/arcus-operator"], &deployment, true))
	pod := deployment.Spec.Template
	manager := pod.Spec.Containers[0]

	assert.Equal(t, "mirror/operator@"+digest, manager.Image)
	assert.Equal(t, []string{"--metrics-bind-address=0", "--allowed-zookeeper-servers=zk.a,*.b", "--zap-log-level=debug"}, manager.Args)
	assert.Subset(t, manager.Env, []corev1.EnvVar{
		{Name: "WATCH_NAMESPACE", Value: "a,b"}, {Name: "RELATED_IMAGE_ARCUS_MEMCACHED", Value: "mirror/arcus"},
		{Name: "RELATED_IMAGE_ZOOKEEPER", Value: "mirror/zk"}, {Name: "RELATED_IMAGE_ARCUS_AGENT", Value: "mirror/agent"},
		{Name: "GOMEMLIMIT", Value: "400MiB"},
	})
	assert.Equal(t, []corev1.Volume{{Name: "certs", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}}}}, pod.Spec.Volumes)
	assert.Equal(t, []corev1.VolumeMount{{Name: "certs", MountPath: "/certs"}}, manager.VolumeMounts)
	assert.Subset(t, pod.Labels, deployment.Spec.Selector.MatchLabels)
	assert.Equal(t, []any{int32(1), "key", "cache", "b", "infra", "infra", "high"}, []any{
		*deployment.Spec.Replicas, pod.Spec.ImagePullSecrets[0].Name, pod.Labels["team"], pod.Annotations["a"],
		pod.Spec.NodeSelector["pool"], pod.Spec.Tolerations[0].Key, pod.Spec.PriorityClassName,
	})
}

func TestAParentChartSwitchesTheOperatorOnAndOff(t *testing.T) {
	parent := t.TempDir()
	require.NoError(t, os.CopyFS(parent, os.DirFS("testdata/parent")))
	require.NoError(t, os.CopyFS(parent+"/charts/arcus-operator", os.DirFS(chart)))
	renderParent := func(enabled string) map[string]map[string]any {
		return parse(t, rig.Run(t, "helm", "template", "shop", parent, "--namespace", "shop", "--set", "arcus-operator.enabled="+enabled))
	}

	on := renderParent("true")
	assert.Contains(t, on, "CustomResourceDefinition /memcacheds.jam2in.com")
	assert.Len(t, on, len(parse(t, render(t)))+1, "all of the chart's objects, and the parent's one")
	replicas, _, _ := unstructured.NestedFieldNoCopy(on["Deployment shop/shop-arcus-operator"], "spec", "replicas")
	assert.EqualValues(t, 2, replicas)
	assert.Contains(t, rig.Run(t, "helm", "lint", "--strict", "--with-subcharts", parent), "0 chart(s) failed")

	assert.Equal(t, []string{"ConfigMap shop/settings"}, slices.Collect(maps.Keys(renderParent("false"))))
}

func TestTheSchemaNamesABadValue(t *testing.T) {
	for setting, field := range map[string]string{
		"watchNamespace=shop": "watchNamespace", "watchNamespaces=shop": "watchNamespaces", "watchNamespaces={Shop}": "watchNamespaces",
		"replicas=-1": "replicas", "image.digest=abc": "digest", "image.pullPolicy=always": "pullPolicy",
		"enabled=maybe": "enabled", "extraEnv[0].value=1": "extraEnv", "extraVolumes=certs": "extraVolumes", "extraVolumeMounts[0].name=certs": "mountPath",
	} {
		output, err := rig.Try("helm", slices.Concat(template, []string{"--set", setting})...)
		require.Error(t, err, setting)
		assert.Contains(t, output, field)
	}
}
