package resources

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const runbooks = "https://github.com/arcus-operator/arcus-operator/blob/main/docs/runbooks.md"

// routerKind is the label "kind" of the routers' series, so that no query about cache nodes counts them.
const routerKind = "ArcusRouter"

// ServiceMonitor has Prometheus scrape the agents. The number of prefixes goes with each scrape, so no pod has to know it.
func (m Memcached) ServiceMonitor() *monitoringv1.ServiceMonitor {
	spec := m.Cache.Spec.Monitoring
	monitor := m.serviceMonitor(arcusv1.MemcachedKind, spec.Common())
	if spec != nil && spec.MaxPrefixes > 0 {
		monitor.Spec.Endpoints[0].Params = map[string][]string{agentapi.PrefixesParameter: {strconv.Itoa(int(spec.MaxPrefixes))}}
	}
	return monitor
}

// PrometheusRule holds the cache's alerts.
func (m Memcached) PrometheusRule() *monitoringv1.PrometheusRule {
	return m.prometheusRule(arcusv1.MemcachedKind, m.Cache.Spec.Monitoring.Common(), m.alerts())
}

// PodMonitor has Prometheus scrape the routers. Their Service has no port for that, since it may be open to the outside.
func (r Router) PodMonitor() *monitoringv1.PodMonitor {
	spec := cmp.Or(r.cache.Cache.Spec.Monitoring.Common(), &arcusv1.Monitoring{})
	return &monitoringv1.PodMonitor{
		ObjectMeta: r.monitoringMeta(spec),
		Spec: monitoringv1.PodMonitorSpec{Selector: *r.selector(), PodMetricsEndpoints: []monitoringv1.PodMetricsEndpoint{{
			Port: new(routerHTTPPort), Path: agentapi.MetricsPath, Interval: scrapeInterval(spec), RelabelConfigs: r.seriesLabels(routerKind),
		}}},
	}
}

// ServiceMonitor has Prometheus scrape the agents.
func (z Zookeeper) ServiceMonitor() *monitoringv1.ServiceMonitor {
	return z.serviceMonitor(arcusv1.ZookeeperKind, z.Ensemble.Spec.Monitoring)
}

// PrometheusRule holds the ensemble's alerts.
func (z Zookeeper) PrometheusRule() *monitoringv1.PrometheusRule {
	return z.prometheusRule(arcusv1.ZookeeperKind, z.Ensemble.Spec.Monitoring, zookeeperAlerts())
}

func (w Workload) monitoringMeta(spec *arcusv1.Monitoring) metav1.ObjectMeta {
	meta := w.Meta()
	meta.Labels = merged(spec.Labels, meta.Labels)
	return meta
}

// seriesLabels gives the pods' series the labels by which the operator's own name a resource.
func (w Workload) seriesLabels(kind string) []monitoringv1.RelabelConfig {
	return []monitoringv1.RelabelConfig{
		{Action: "replace", TargetLabel: "name", Replacement: &w.Instance},
		{Action: "replace", TargetLabel: "kind", Replacement: &kind},
	}
}

func scrapeInterval(spec *arcusv1.Monitoring) monitoringv1.Duration {
	if spec.IntervalSeconds == 0 {
		return ""
	}
	return monitoringv1.Duration(fmt.Sprint(spec.IntervalSeconds, "s"))
}

func (w Workload) serviceMonitor(kind string, spec *arcusv1.Monitoring) *monitoringv1.ServiceMonitor {
	spec = cmp.Or(spec, &arcusv1.Monitoring{})
	endpoint := monitoringv1.Endpoint{Port: agentPortName, Path: agentapi.MetricsPath, Interval: scrapeInterval(spec), RelabelConfigs: w.seriesLabels(kind)}
	return &monitoringv1.ServiceMonitor{
		ObjectMeta: w.monitoringMeta(spec),
		Spec:       monitoringv1.ServiceMonitorSpec{Selector: *w.selector(), Endpoints: []monitoringv1.Endpoint{endpoint}},
	}
}

func (w Workload) prometheusRule(kind string, spec *arcusv1.Monitoring, alerts []alert) *monitoringv1.PrometheusRule {
	spec = cmp.Or(spec, &arcusv1.Monitoring{})
	group := monitoringv1.RuleGroup{Name: w.Name}
	series := func(kind string) string {
		return fmt.Sprintf("namespace=%q,name=%q,kind=%q", w.Namespace, w.Instance, kind)
	}
	selectors := strings.NewReplacer(thisCluster, series(kind), itsRouters, series(routerKind))
	for _, a := range alerts {
		if slices.Contains(spec.DisabledAlerts, a.name) {
			continue
		}
		group.Rules = append(group.Rules, monitoringv1.Rule{
			Alert:  a.name,
			Expr:   intstr.FromString(selectors.Replace(a.expression)),
			For:    new(monitoringv1.Duration(fmt.Sprint(a.minutes, "m"))),
			Labels: map[string]string{"severity": a.severity, "namespace": w.Namespace, "name": w.Instance, "kind": kind},
			Annotations: map[string]string{
				"summary":     a.summary,
				"description": fmt.Sprintf("%s %s/%s: %s", kind, w.Namespace, w.Instance, a.description),
				"runbook_url": runbooks + "#" + strings.ToLower(a.name),
			},
		})
	}
	return &monitoringv1.PrometheusRule{
		ObjectMeta: w.monitoringMeta(spec), Spec: monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{group}},
	}
}
