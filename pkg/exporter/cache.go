package exporter

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

const maxPrefixes = 1000

// Where memcached_exporter has a name for a figure, it is used.
var cacheFigures = []figure{
	gauge("memcached_uptime_seconds", "uptime", "Seconds since the server started."),
	gauge("memcached_time_seconds", "time", "The server's clock, in Unix time."),
	counter("memcached_process_user_cpu_seconds_total", "rusage_user", "CPU time that the server has spent in user mode."),
	counter("memcached_process_system_cpu_seconds_total", "rusage_system", "CPU time that the server has spent in the kernel."),
	counter("memcached_read_bytes_total", "bytes_read", "Bytes received from clients."),
	counter("memcached_written_bytes_total", "bytes_written", "Bytes sent to clients."),
	gauge("memcached_current_connections", "curr_connections", "Open connections, the agent's included."),
	gauge("memcached_max_connections", "maxconns", "The limit on connections."),
	counter("memcached_connections_total", "total_connections", "Connections that were opened."),
	counter("memcached_connections_rejected_total", "reject_connections", "Connections that were turned away at the limit."),
	counter("memcached_connections_yielded_total", "conn_yields", "Times a busy connection had to let others go first."),
	gauge("memcached_current_bytes", "bytes", "Memory that items take."),
	gauge("memcached_limit_bytes", "maxbytes", "Memory for items. A full server uses 95% of it."),
	gauge("memcached_malloced_bytes", "engine_malloced", "Memory that the server has taken for items, and keeps."),
	gauge("memcached_current_items", "curr_items", "Items that are stored."),
	counter("memcached_items_total", "total_items", "Items that have been stored."),
	counter("memcached_items_evicted_total", "evictions", "Live items that were removed to make room."),
	counter("memcached_items_reclaimed_total", "reclaimed", "Expired items whose memory was used again."),
	counter("memcached_item_no_memory_total", "outofmemorys", "Writes that failed for lack of memory."),
	gauge("arcus_sticky_bytes", "sticky_bytes", "Memory taken by items that are never evicted."),
	gauge("arcus_sticky_limit_bytes", "sticky_limit", "Memory for such items."),
	gauge("arcus_worker_threads", "threads", "Threads that serve clients."),
	gauge("arcus_prefixes", "curr_prefixes", "Key prefixes that have items."),
	counter("arcus_login_attempts_total", "cmd_auth", "Logins that have succeeded or failed, the agent's included."),
	counter("arcus_failed_logins_total", "auth_errors", "Those that have failed."),
	counter("arcus_heartbeats_total", "hb_count", "Writes that the server has sent itself as a check."),
	counter("arcus_heartbeat_seconds_total", "hb_latency", "Time that those writes took.").inMilliseconds(),
}

var (
	cacheUp      = prometheus.NewDesc("memcached_up", "1 if the server answered this scrape, else 0.", nil, nil)
	cacheVersion = prometheus.NewDesc("memcached_version", "1, with the server's version as a label.", []string{"version"}, nil)
	prefixesUp   = prometheus.NewDesc("arcus_prefixes_up", "1 if the server gave the figures of its prefixes, else 0.", nil, nil)
	prefixItems  = prometheus.NewDesc("arcus_prefix_items", "Items under a key prefix.", []string{"prefix"}, nil)
	prefixBytes  = prometheus.NewDesc("arcus_prefix_bytes", "Memory that they take.", []string{"prefix"}, nil)
	prefixGets   = prometheus.NewDesc("arcus_prefix_gets_total", "Gets of any item type under a key prefix.", []string{"prefix"}, nil)
	prefixHits   = prometheus.NewDesc("arcus_prefix_hits_total", "Those that found their key.", []string{"prefix"}, nil)
)

// Cache reads an ARCUS server when it is asked to. It takes one connection at a time, however many ask.
type Cache struct {
	// Address is the server's host:port.
	Address string
	// Dialer is the zero one if it is nil.
	Dialer *arcus.Dialer
	mu     sync.Mutex
}

// read calls more, if the server answers, before it hangs up.
func (c *Cache) read(ctx context.Context, more func(context.Context, *arcus.Conn)) (arcus.Stats, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	conn, err := cmp.Or(c.Dialer, &arcus.Dialer{}).Dial(ctx, c.Address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	stats, err := conn.Settings(ctx)
	if err != nil {
		return nil, err
	}
	general, err := conn.Stats(ctx)
	if maps.Copy(stats, general); err == nil && more != nil {
		more(ctx, conn)
	}
	return stats, err
}

// Scrape returns the server's metrics.
func (c *Cache) Scrape(request *http.Request) prometheus.Collector {
	var s scrape
	stats, err := c.read(request.Context(), func(ctx context.Context, conn *arcus.Conn) {
		if limit, _ := strconv.Atoi(request.URL.Query().Get(agentapi.PrefixesParameter)); limit > 0 {
			s.addPrefixes(conn.Prefixes(ctx, min(limit, maxPrefixes)))
		}
	})
	if s.addFlag(cacheUp, err == nil); err == nil {
		s.addFlag(cacheVersion, true, stats["version"])
		s.addFigures(cacheFigures, stats)
		s.addCommands(stats)
	}
	return s
}

func (s *scrape) addPrefixes(prefixes []arcus.Prefix, err error) {
	if s.addFlag(prefixesUp, err == nil); err != nil {
		return
	}
	for _, prefix := range prefixes {
		s.add(prefixItems, prometheus.GaugeValue, float64(prefix.Items), prefix.Name)
		s.add(prefixBytes, prometheus.GaugeValue, float64(prefix.Bytes), prefix.Name)
		s.add(prefixGets, prometheus.CounterValue, float64(prefix.Gets), prefix.Name)
		s.add(prefixHits, prometheus.CounterValue, float64(prefix.Hits), prefix.Name)
	}
}

// ServeFigures answers with the server's agentapi.Figures.
func (c *Cache) ServeFigures(w http.ResponseWriter, request *http.Request) {
	stats, err := c.read(request.Context(), nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	figures := agentapi.Figures{
		UptimeSeconds: stats.Int("uptime"), Commands: -stats.Int("hb_count"), Evictions: stats.Int("evictions"), FailedWrites: stats.Int("outofmemorys"),
		CPUSeconds: stats.Float("rusage_user") + stats.Float("rusage_system"), BytesRead: stats.Int("bytes_read"), BytesWritten: stats.Int("bytes_written"),
		Items: stats.Int("curr_items"), Bytes: stats.Int("bytes"), StickyBytes: stats.Int("sticky_bytes"), MaxBytes: stats.Int("maxbytes"),
		Connections: stats.Int("curr_connections"), MaxConnections: stats.Int("maxconns"), AgentCPUSeconds: ownCPUTime().Seconds(),
	}
	for _, command := range commandsIn(stats) {
		if figures.Commands += command.count; command.name == "get" {
			figures.Hits += command.results[hit] + command.results[empty]
			figures.Misses += command.results[miss]
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(figures) // It fails only when the caller has hung up.
}

func ownCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on wrong arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
