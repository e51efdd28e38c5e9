//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"net"
	"regexp"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// startPrometheus does the Prometheus Operator's part for the scene's objects and for the example that scrapes the operator.
func (s *scene) startPrometheus() rig.Prometheus {
	home := operatorHome(s)
	home.Apply(strings.ReplaceAll(example(s, "monitoring/operator.yaml"), "arcus-system", operatorNamespace))
	var jobs []any
	for _, namespace := range []*kube.Namespace{s.Namespace, home} {
		var monitors monitoringv1.ServiceMonitorList
		require.NoError(s, admin.List(s.Context(), &monitors, client.InNamespace(namespace.ID)))
		for i := range monitors.Items {
			jobs = append(jobs, scrapeJob(namespace, &monitors.Items[i]))
		}
	}
	var podMonitors monitoringv1.PodMonitorList
	require.NoError(s, admin.List(s.Context(), &podMonitors, client.InNamespace(s.ID)))
	for i := range podMonitors.Items {
		jobs = append(jobs, podScrapeJob(s.Namespace, &podMonitors.Items[i]))
	}
	var rules monitoringv1.PrometheusRuleList
	var merged monitoringv1.PrometheusRuleSpec
	require.NoError(s, admin.List(s.Context(), &rules, client.InNamespace(s.ID)))
	for i := range rules.Items {
		merged.Groups = append(merged.Groups, rules.Items[i].Spec.Groups...)
	}
	return rig.StartPrometheus(s, map[string]any{"rules.yaml": merged, "prometheus.yaml": map[string]any{
		"global": map[string]any{"scrape_interval": "3s", "evaluation_interval": "3s"}, "rule_files": []string{"rules.yaml"}, "scrape_configs": jobs,
	}})
}

func scrapeJob(in *kube.Namespace, monitor *monitoringv1.ServiceMonitor) map[string]any {
	endpoint := monitor.Spec.Endpoints[0]
	job := map[string]any{"job_name": monitor.Name, "params": endpoint.Params, "honor_labels": endpoint.HonorLabels, "metrics_path": endpoint.Path}
	var targets []any
	if endpoint.Authorization != nil {
		rig.Await(in, func(c *assert.CollectT) {
			token := kube.Get(c, in, endpoint.Authorization.Credentials.Name, &corev1.Secret{}).Data[endpoint.Authorization.Credentials.Key]
			require.NotEmpty(c, token)
			job["authorization"] = map[string]any{"credentials": string(token)}
		})
		job["scheme"], job["tls_config"] = endpoint.Scheme, map[string]any{"insecure_skip_verify": endpoint.TLSConfig.InsecureSkipVerify}
	}

	var services corev1.ServiceList
	require.NoError(in, admin.List(in.Context(), &services, client.InNamespace(in.ID), client.MatchingLabels(monitor.Spec.Selector.MatchLabels)))
	for i := range services.Items {
		if spec := services.Items[i].Spec; slices.ContainsFunc(spec.Ports, func(port corev1.ServicePort) bool { return port.Name == endpoint.Port }) {
			targets = append(targets, scrapeTargets(in, spec.Selector, endpoint.Port)...)
		}
	}
	require.NotEmpty(in, targets, monitor.Name)
	job["relabel_configs"], job["static_configs"] = relabelings(endpoint.RelabelConfigs), targets
	return job
}

func podScrapeJob(in *kube.Namespace, monitor *monitoringv1.PodMonitor) map[string]any {
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	return map[string]any{
		"job_name": monitor.Name, "metrics_path": endpoint.Path, "relabel_configs": relabelings(endpoint.RelabelConfigs),
		"static_configs": scrapeTargets(in, monitor.Spec.Selector.MatchLabels, *endpoint.Port),
	}
}

func relabelings(configs []monitoringv1.RelabelConfig) (all []any) {
	for _, r := range configs {
		all = append(all, map[string]any{"action": r.Action, "target_label": r.TargetLabel, "replacement": r.Replacement})
	}
	return all
}

// scrapeTargets has a relay to the named port of each pod with the labels.
func scrapeTargets(in *kube.Namespace, labels map[string]string, portName string) (targets []any) {
	var pods corev1.PodList
	require.NoError(in, admin.List(in.Context(), &pods, client.InNamespace(in.ID), client.MatchingLabels(labels)))
	for _, pod := range pods.Items {
		ports := pod.Spec.Containers[0].Ports
		i := slices.IndexFunc(ports, func(port corev1.ContainerPort) bool { return port.Name == portName })
		require.NotEqual(in, -1, i, "pod %s has no port %s", pod.Name, portName)
		relay := rig.StartRelay(in, func(ctx context.Context) (net.Conn, error) {
			return cluster.Network.DialPod(ctx, &pod, int(ports[i].ContainerPort))
		})
		targets = append(targets, map[string]any{"targets": []string{relay.Address}, "labels": map[string]string{"namespace": in.ID, "pod": pod.Name}})
	}
	return targets
}

var labelValues = regexp.MustCompile(`^label_values\((.*), \w+\)$`)

// dashboardQueries fills in the variables as Grafana would.
func (s *scene) dashboardQueries(wanted func(query string) bool) (queries []string) {
	var dashboard struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct{ List []struct{ Query string } }
	}
	variables := strings.NewReplacer("$namespace", s.ID, "$cache", s.cache.Name, "$ensemble", s.zk.Name, "$__rate_interval", "10m")
	require.NoError(s, json.Unmarshal([]byte(variables.Replace(example(s, "monitoring/dashboard.json"))), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	for _, variable := range dashboard.Templating.List {
		if match := labelValues.FindStringSubmatch(variable.Query); match != nil {
			queries = append(queries, match[1])
		}
	}
	require.Greater(s, len(queries), 30)
	return slices.DeleteFunc(queries, func(query string) bool { return !wanted(query) })
}

func ofReplication(query string) bool {
	return strings.Contains(query, "arcus_replication_") || strings.Contains(query, "arcus_front_")
}

func ofRouters(query string) bool { return strings.Contains(query, "arcus_router_") }

// awaitAnswers waits until each query gives a number.
func (s *scene) awaitAnswers(prometheus rig.Prometheus, queries []string) {
	require.NotEmpty(s, queries)
	for _, query := range queries {
		rig.Await(s, func(c *assert.CollectT) {
			assert.NotEmpty(c, slices.DeleteFunc(prometheus.Query(c, query), func(value string) bool { return value == "NaN" }), query)
		})
	}
}
