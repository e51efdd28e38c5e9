package agent

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

var (
	joinedDesc   = prometheus.NewDesc("arcus_agent_joined", "1 while the server is a serving member of its cluster, else 0.", nil, nil)
	phaseDesc    = prometheus.NewDesc("arcus_agent_phase", "1 for the server's place in its cluster, else 0.", []string{"phase"}, nil)
	restartsDesc = prometheus.NewDesc("arcus_agent_server_restarts_total", "Times the agent has restarted the server inside its container.", nil, nil)
	roleDesc     = prometheus.NewDesc("arcus_replication_role", "1, with the node's role in its replication group as a label.", []string{"role"}, nil)
)

func statusMetrics(status agentapi.Status) prometheus.Collector {
	flag := map[bool]float64{true: 1}
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		out <- prometheus.MustNewConstMetric(joinedDesc, prometheus.GaugeValue, flag[status.Phase == agentapi.Joined])
		out <- prometheus.MustNewConstMetric(restartsDesc, prometheus.CounterValue, float64(status.Restarts))
		for _, phase := range []agentapi.Phase{agentapi.Starting, agentapi.Staging, agentapi.Syncing, agentapi.Joined, agentapi.FallenOut, agentapi.Leaving} {
			out <- prometheus.MustNewConstMetric(phaseDesc, prometheus.GaugeValue, flag[status.Phase == phase], string(phase))
		}
		if status.Role != "" {
			out <- prometheus.MustNewConstMetric(roleDesc, prometheus.GaugeValue, 1, string(status.Role))
		}
	})
}
