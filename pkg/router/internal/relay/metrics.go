package relay

import (
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// ending is why the relay has ended a connection.
type ending uint8

const (
	overLimit ending = iota
	wasIdle
	heldMemory
	failedHandshake
	withoutLogin
	brokeProtocol
	endings
)

var (
	endingLabels   = [endings]string{"limit", "idle", "memory", "tls", "login", "protocol"}
	latencyBuckets = [...]time.Duration{
		100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond, time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
		10 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond, 2500 * time.Millisecond,
	}

	connectionsDesc = describe("connections", "Clients that are connected.")
	limitDesc       = describe("max_connections", "The limit on clients.")
	acceptedDesc    = describe("connections_total", "Clients that have connected.")
	endedDesc       = describe("connections_ended_total", "Connections that the router has refused or cut off.", "reason")
	requestsDesc    = describe("requests_total", "Requests that have been answered.", "command")
	durationDesc    = describe("request_duration_seconds", "Time from the start of a request to its reply.")
	failedDesc      = describe("failed_requests_total", "Requests, or parts of them, that got a miss or an error because their node did not answer.")
	loginsDesc      = describe("logins_total", "Attempts to log in with a password.", "result")
	nodesDesc       = describe("nodes", "Nodes or groups in the ring.")
	unreachableDesc = describe("unreachable_nodes", "Nodes or groups whose requests fail at once.")
	bufferDesc      = describe("buffer_bytes", "Memory that requests and replies take.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("arcus_router_"+name, help, labels, nil)
}

// tally is in plain numbers, which cost a request next to nothing.
type tally struct {
	counts
	ended [endings]atomic.Int64
}

type counts struct {
	accepted, failed, passedLogins, refusedLogins int
	requests                                      [wire.Verbs]int
	// latencies has a last bucket for all that took longer.
	latencies [len(latencyBuckets) + 1]uint64
	waited    float64
}

func (r *Relay) observe(c *call) {
	took, bucket := r.now-c.started, 0
	for bucket < len(latencyBuckets) && took > latencyBuckets[bucket] {
		bucket++
	}
	r.requests[c.verb] += max(1, c.piped)
	r.latencies[bucket]++
	r.waited += took.Seconds()
}

func (r *Relay) countLogin(passed bool) {
	if passed {
		r.passedLogins++
	} else {
		r.refusedLogins++
	}
}

// State is a look at a relay.
type State struct {
	// Nodes counts the shards, Unreachable those whose requests fail at once, and Untried those that have neither answered nor failed to.
	Nodes, Unreachable, Untried int
	// Failure is what is wrong with the first unreachable one.
	Failure string

	clients, buffered int
	counts
}

// State returns the zero value once Run has ended.
func (r *Relay) State() (state State) {
	r.await(func() { state = r.state() })
	return state
}

func (r *Relay) state() State {
	state := State{clients: len(r.clients), buffered: r.buffered, counts: r.counts}
	for _, l := range r.shards {
		if l.shard == "" {
			continue
		}
		if state.Nodes++; l.isDown() {
			if state.Unreachable++; state.Failure == "" {
				state.Failure = l.describeTrouble()
			}
		} else if l.node.Version == "" && l.trouble == nil {
			state.Untried++
		}
	}
	return state
}

func (l *link) describeTrouble() string {
	if l.grouped {
		return "group " + l.shard + ": " + l.trouble.Error()
	}
	return l.trouble.Error()
}

// Describe names nothing, since which commands there are metrics for depends on the clients.
func (*Relay) Describe(chan<- *prometheus.Desc) {}

// Collect makes a Relay a prometheus.Collector.
func (r *Relay) Collect(out chan<- prometheus.Metric) {
	s := r.State()
	show := func(kind prometheus.ValueType, desc *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, kind, float64(value), labels...)
	}
	for desc, value := range map[*prometheus.Desc]int{
		connectionsDesc: s.clients, limitDesc: r.Connections, nodesDesc: s.Nodes, unreachableDesc: s.Unreachable, bufferDesc: s.buffered,
	} {
		show(prometheus.GaugeValue, desc, value)
	}
	show(prometheus.CounterValue, acceptedDesc, s.accepted)
	show(prometheus.CounterValue, failedDesc, s.failed)
	show(prometheus.CounterValue, loginsDesc, s.passedLogins, "ok")
	show(prometheus.CounterValue, loginsDesc, s.refusedLogins, "refused")
	for why, label := range endingLabels {
		show(prometheus.CounterValue, endedDesc, int(r.ended[why].Load()), label)
	}
	for verb := range wire.Verbs {
		if s.requests[verb] > 0 {
			show(prometheus.CounterValue, requestsDesc, s.requests[verb], strings.ReplaceAll(verb.String(), " ", "_"))
		}
	}
	buckets, count := map[float64]uint64{}, uint64(0)
	for i, bound := range latencyBuckets {
		count += s.latencies[i]
		buckets[bound.Seconds()] = count
	}
	out <- prometheus.MustNewConstHistogram(durationDesc, count+s.latencies[len(latencyBuckets)], s.waited, buckets)
}
