// Package telemetry holds the operator's own metrics. Only the leader runs passes, so only it reports any.
package telemetry

import (
	"maps"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// Key names a resource.
type Key struct {
	Kind string
	client.ObjectKey
}

// Cluster is what the last pass saw of a resource.
type Cluster struct {
	Conditions                      []metav1.Condition
	Paused                          bool
	Wanted, Serving, Outdated, Pods int32
	// GrantedBytes is the memory that the pods request, and UsedBytes what the items of a cache take.
	GrantedBytes, UsedBytes int64
	// Advised is what autoscaling would choose without its bounds, or nil.
	Advised    *int32
	LastBackup *metav1.Time
}

var (
	condition = clusterDesc("arcus_cluster_condition", "1 if a condition of the resource is true, else 0.", "condition", "reason")
	paused    = clusterDesc("arcus_cluster_paused", "1 while spec.paused is set, else 0.")
	wanted    = clusterDesc("arcus_cluster_wanted_nodes", "Nodes or members that are wanted.")
	serving   = clusterDesc("arcus_cluster_serving_nodes", "Those that serve.")
	outdated  = clusterDesc("arcus_cluster_outdated_nodes", "Those that an update has yet to reach.")
	advised   = clusterDesc("arcus_autoscaling_advised_nodes", "The size that autoscaling would choose if it had no bounds.")
	backedUp  = clusterDesc("arcus_backup_last_success_timestamp_seconds", "When a backup last succeeded, in Unix time.")

	namespaceNodes   = namespaceDesc("arcus_namespace_nodes", "Pods of caches or ensembles.")
	namespaceGranted = namespaceDesc("arcus_namespace_memory_granted_bytes", "Memory that they request.")
	namespaceUsed    = namespaceDesc("arcus_namespace_memory_used_bytes", "Memory that the items of caches take.")
)

func clusterDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "name", "kind"}, labels...), nil)
}

func namespaceDesc(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, []string{"namespace", "kind"}, nil)
}

// clusters makes its series only for a scrape, which keeps a cluster's share of the operator's memory small.
type clusters struct {
	mu   sync.Mutex
	seen map[Key]Cluster
}

var all = register(&clusters{seen: map[Key]Cluster{}})

func register[C prometheus.Collector](collector C) C {
	metrics.Registry.MustRegister(collector)
	return collector
}

// Report replaces what is known of a resource.
func Report(key Key, cluster Cluster) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.seen[key] = cluster
}

// Forget ends every series of a resource.
func Forget(key Key) {
	forgetCounters(key)
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.seen, key)
}

func (*clusters) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{condition, paused, wanted, serving, outdated, advised, backedUp, namespaceNodes, namespaceGranted, namespaceUsed} {
		descs <- desc
	}
}

func (c *clusters) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	seen := maps.Clone(c.seen)
	c.mu.Unlock()
	type account struct{ namespace, kind string }
	totals := map[account]Cluster{}
	for key, cluster := range seen {
		cluster.collect(key, out)
		total := totals[account{key.Namespace, key.Kind}]
		total.Pods, total.GrantedBytes, total.UsedBytes = total.Pods+cluster.Pods, total.GrantedBytes+cluster.GrantedBytes, total.UsedBytes+cluster.UsedBytes
		totals[account{key.Namespace, key.Kind}] = total
	}
	for a, total := range totals {
		out <- prometheus.MustNewConstMetric(namespaceNodes, prometheus.GaugeValue, float64(total.Pods), a.namespace, a.kind)
		out <- prometheus.MustNewConstMetric(namespaceGranted, prometheus.GaugeValue, float64(total.GrantedBytes), a.namespace, a.kind)
		if a.kind == arcusv1.MemcachedKind {
			out <- prometheus.MustNewConstMetric(namespaceUsed, prometheus.GaugeValue, float64(total.UsedBytes), a.namespace, a.kind)
		}
	}
}

func (c Cluster) collect(key Key, out chan<- prometheus.Metric) {
	add := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{key.Namespace, key.Name, key.Kind}, labels...)...)
	}
	flag := map[bool]float64{true: 1}
	for _, each := range c.Conditions {
		add(condition, flag[each.Status == metav1.ConditionTrue], each.Type, each.Reason)
	}
	add(paused, flag[c.Paused])
	add(wanted, float64(c.Wanted))
	add(serving, float64(c.Serving))
	add(outdated, float64(c.Outdated))
	if c.Advised != nil {
		add(advised, float64(*c.Advised))
	}
	if c.LastBackup != nil {
		add(backedUp, float64(c.LastBackup.Unix()))
	}
}
