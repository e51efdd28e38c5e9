//go:build e2e

package neighbours

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	prometheusImage = "prometheus/prometheus:e2e"
	reloaderImage   = "prometheus-operator/prometheus-config-reloader:e2e"
)

// startPrometheusOperator installs the CRDs that its own module holds, and runs it until the test ends.
func startPrometheusOperator(t *testing.T) {
	source := strings.TrimSpace(rig.Run(t, "go", "-C", root+"hack/tools/neighbours", "list", "-m", "-f", "{{.Dir}}",
		"github.com/prometheus-operator/prometheus-operator"))
	for _, plural := range []string{"prometheuses", "servicemonitors", "podmonitors", "probes", "prometheusrules"} {
		rig.Run(t, "kubectl", "apply", "--server-side", "-f", source+"/example/prometheus-operator-crd/monitoring.coreos.com_"+plural+".yaml")
		// It looks for its kinds only when it starts.
		rig.Await(t, func(c *assert.CollectT) {
			served, _ := rig.Try("kubectl", "get", "--raw", "/apis/monitoring.coreos.com/v1")
			assert.Contains(c, served, `"`+plural+`"`)
		})
	}
	operator, err := start("prometheus-operator", "--prometheus-config-reloader=quay.io/"+reloaderImage, "--web.listen-address="+rig.Loopback(rig.Port(t)))
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, operator.Process.Kill())
		_ = operator.Wait()
	})
}

// prometheus is a server that the Prometheus Operator runs in a namespace of its own.
type prometheus struct{ in *kube.Namespace }

func createPrometheus(t *testing.T, release string) prometheus {
	in := kube.NewNamespace(t, admin)
	in.Kubectl("create", "clusterrole", in.ID, "--verb=get,list,watch", "--resource=services,endpoints,pods")
	in.Kubectl("create", "clusterrolebinding", in.ID, "--clusterrole", in.ID, "--serviceaccount", in.ID+":default")
	t.Cleanup(func() { in.Kubectl("delete", "clusterrole,clusterrolebinding", in.ID) })
	t.Cleanup(func() {
		if t.Failed() {
			output, _ := in.TryKubectl("", "logs", "prometheus-main-0", "--all-containers", "--tail=10")
			t.Log("\n" + output)
		}
	})
	manifest, err := os.ReadFile("testdata/prometheus.yaml")
	require.NoError(t, err)
	in.Apply(strings.NewReplacer("$IMAGE", "quay.io/"+prometheusImage, "$RELEASE", release).Replace(string(manifest)))
	return prometheus{in}
}

// ask reads the data of an answer from the HTTP API.
func (p prometheus) ask(t require.TestingT, path string, data any) {
	address := kube.Get(t, p.in, "prometheus-main-0", &corev1.Pod{}).Status.PodIP
	require.NotEmpty(t, address)
	request, err := http.NewRequestWithContext(p.in.Context(), http.MethodGet, "http://"+address+":9090/api/v1/"+path, http.NoBody)
	require.NoError(t, err)
	response, err := (&http.Client{Timeout: rig.Patience}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, json.NewDecoder(response.Body).Decode(&struct{ Data any }{data}))
}

// awaitSeries waits until an expression gives exactly the wanted values of a label.
func (p prometheus) awaitSeries(expression, label string, want ...string) {
	p.in.Helper()
	rig.Await(p.in, func(c *assert.CollectT) {
		var data struct {
			Result []struct{ Metric map[string]string }
		}
		p.ask(c, "query?query="+url.QueryEscape(expression), &data)
		var got []string
		for _, series := range data.Result {
			got = append(got, series.Metric[label])
		}
		assert.ElementsMatch(c, want, got, expression)
	})
}

// awaitRules waits until the server has evaluated each alert of the scene's two PrometheusRules, and has no other.
func (p prometheus) awaitRules(s *scene) {
	s.Helper()
	var want []string
	for _, name := range []string{"test-arcus-mc", "test-arcus-zk"} {
		for _, rule := range kube.Get(s, s.Namespace, name, &monitoringv1.PrometheusRule{}).Spec.Groups[0].Rules {
			want = append(want, name+" "+rule.Alert+" ok")
		}
	}
	require.Contains(s, want, "test-arcus-zk ArcusQuorumLost ok")
	rig.Await(s, func(c *assert.CollectT) {
		var data struct {
			Groups []struct {
				Name  string
				Rules []struct{ Name, Health string }
			}
		}
		p.ask(c, "rules", &data)
		var got []string
		for _, group := range data.Groups {
			for _, rule := range group.Rules {
				got = append(got, group.Name+" "+rule.Name+" "+rule.Health)
			}
		}
		assert.ElementsMatch(c, want, got)
	})
}

func TestThePrometheusOperatorFindsMonitorsAndRulesBehindThePolicies(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.cache.Create(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.NetworkPolicy = new(int32(2)), onlyHello()
		c.Spec.Monitoring = &arcusv1.MemcachedMonitoring{MaxPrefixes: 5, Monitoring: arcusv1.Monitoring{Labels: map[string]string{"release": s.ID}}}
	})
	startPrometheusOperator(t)
	s.awaitStart()
	s.cache.Await(arcusv1.ConditionMonitoringActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	s.zk.Await(arcusv1.ConditionMonitoringActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	home := &kube.Namespace{TB: t, Client: admin, ID: "arcus-system"}
	home.Apply(s.example("monitoring/operator.yaml"))
	home.Kubectl("label", "--overwrite", "servicemonitor/arcus-operator", "release="+s.ID)
	server := createPrometheus(t, s.ID)
	cache := fmt.Sprintf(`{namespace=%q,name="test",kind="ArcusMemcached"}`, s.ID)
	ensemble := fmt.Sprintf(`{namespace=%q,name="test",kind="ArcusZookeeper"}`, s.ID)

	t.Log("each pod is scraped once, under the labels of its resource")
	server.awaitSeries("memcached_up"+cache+" == 1", "pod", "test-arcus-mc-0", "test-arcus-mc-1")
	server.awaitSeries("arcus_prefixes_up"+cache+" == 1", "pod", "test-arcus-mc-0", "test-arcus-mc-1")
	server.awaitSeries("arcus_zookeeper_synced"+ensemble+" == 1", "pod", "test-arcus-zk-0", "test-arcus-zk-1", "test-arcus-zk-2")
	server.awaitSeries(`count by (job) (up == 1) == 3`, "job", "test-arcus-zk", "arcus-operator-metrics")
	server.awaitSeries("up == 0", "pod")

	t.Log("the operator's series keep the namespace of the resource")
	server.awaitSeries("arcus_cluster_serving_nodes"+cache+" == 2", "pod", kube.Leader(home).Name)

	t.Log("the rules are loaded, and their selectors match the series")
	server.awaitRules(s)
	const outages = `ALERTS{alertname=~"ArcusCacheDown|ArcusQuorumLost"}`
	server.awaitSeries(outages, "alertname")
	s.Kubectl("scale", "memcacheds/test", "--replicas=3")
	server.awaitSeries("arcus_agent_joined"+cache+" == 1", "pod", "test-arcus-mc-0", "test-arcus-mc-1", "test-arcus-mc-2")

	t.Log("an alert notices when the cache's pods can no longer be scraped")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Paused = true })
	s.Kubectl("delete", "service/test-arcus-mc")
	server.awaitSeries(outages, "alertname", "ArcusCacheDown")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Paused = false })
	server.awaitSeries(outages, "alertname")
}
