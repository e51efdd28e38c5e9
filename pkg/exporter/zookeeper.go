package exporter

import (
	"context"
	"net/http"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

var memberFigures = []figure{
	gauge("arcus_zookeeper_max_latency_seconds", "zk_max_latency", "The slowest request since the last election.").inMilliseconds(),
	gauge("arcus_zookeeper_outstanding_requests", "zk_outstanding_requests", "Requests that wait to be handled."),
	gauge("arcus_zookeeper_connections", "zk_num_alive_connections", "Clients that are connected to this member."),
	gauge("arcus_zookeeper_sessions", "zk_global_sessions", "Sessions of the whole ensemble."),
	gauge("arcus_zookeeper_znodes", "zk_znode_count", "Znodes."),
	gauge("arcus_zookeeper_ephemeral_znodes", "zk_ephemerals_count", "Znodes that end with a session."),
	gauge("arcus_zookeeper_data_bytes", "zk_approximate_data_size", "The approximate size of all znodes."),
	gauge("arcus_zookeeper_watches", "zk_watch_count", "Watches that are set on this member."),
	gauge("arcus_zookeeper_synced_followers", "zk_synced_followers", "On the leader, the followers that are in sync."),
	gauge("arcus_zookeeper_pending_syncs", "zk_pending_syncs", "On the leader, the sync requests that wait."),
	counter("arcus_zookeeper_received_packets_total", "zk_packets_received", "Packets from clients."),
}

var (
	memberUp     = prometheus.NewDesc("arcus_zookeeper_up", "1 if the server answered this scrape, with or without a quorum, else 0.", nil, nil)
	memberRole   = prometheus.NewDesc("arcus_zookeeper_role", "1 for the member's role, else 0. It has none without a quorum.", []string{"role"}, nil)
	memberSynced = prometheus.NewDesc("arcus_zookeeper_synced", "1 while the member is in sync with a quorum, else 0.", nil, nil)
	memberVoters = prometheus.NewDesc("arcus_zookeeper_voters", "Members that vote, in the newest configuration that this one knows.", nil, nil)
	latency      = prometheus.NewDesc("arcus_zookeeper_request_duration_seconds", "The time that reads and updates took.", []string{"request"}, nil)
)

// Zookeeper reads a ZooKeeper server when it is asked to, one scrape at a time.
type Zookeeper struct {
	// Address is the server's host:port.
	Address string
	// Member returns what the agent knows even while the server is down.
	Member func() agentapi.Member
	mu     sync.Mutex
}

// Scrape returns the server's metrics.
func (z *Zookeeper) Scrape(request *http.Request) prometheus.Collector {
	ctx, cancel := context.WithTimeout(request.Context(), scrapeTimeout)
	defer cancel()
	z.mu.Lock()
	defer z.mu.Unlock()
	figures, err := zkadmin.Monitor(ctx, z.Address)
	member := z.Member()

	var s scrape
	s.addFlag(memberUp, err == nil)
	s.addFlag(memberSynced, member.Role != "")
	for _, role := range []zkadmin.Role{zkadmin.Leader, zkadmin.Follower} {
		s.addFlag(memberRole, member.Role == role, string(role))
	}
	s.add(memberVoters, prometheus.GaugeValue, float64(len(member.Config.IDs)))
	s.addFigures(memberFigures, figures)
	for _, kind := range []string{"read", "update"} {
		count, countErr := strconv.ParseUint(figures["zk_cnt_"+kind+"latency"], 10, 64)
		if millis, err := strconv.ParseFloat(figures["zk_sum_"+kind+"latency"], 64); err == nil && countErr == nil {
			s = append(s, prometheus.MustNewConstSummary(latency, count, millis/1000, nil, kind))
		}
	}
	return s
}
