package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The real server lists no more at once.
const maxListedPrefixes = 50

type prefixUse struct{ gets, hits int }

func newCounts() map[string]int {
	counts := map[string]int{"cmd_get": 0, "get_hits": 0, "get_misses": 0, "cmd_set": 0, "cmd_setattr": 0, "cmd_auth": 0, "auth_errors": 0}
	for command := range kinds {
		counts["cmd_"+command+"_get"], counts[command+"_get_elem_hits"], counts[command+"_get_misses"] = 0, 0, 0
	}
	return counts
}

func (s *store) countGet(command, key string, found bool) {
	use := s.uses[prefixOf(key)]
	s.counts["cmd_"+command]++
	if use.gets++; found {
		use.hits++
		s.counts[command+either(command == "get", "_hits", "_elem_hits")]++
	} else {
		s.counts[command+"_misses"]++
	}
	s.uses[prefixOf(key)] = use
}

// generalFigures needs both locks. The stand-in sends itself no heartbeat.
func (s *server) generalFigures() []any {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	seconds := func(t syscall.Timeval) string { return fmt.Sprintf("%d.%06d", t.Sec, t.Usec) }
	figures := []any{
		"pid", os.Getpid(), "uptime", int(time.Since(started).Seconds()), "version", version, "hb_count", 0, "hb_latency", 0,
		"rusage_user", seconds(usage.Utime), "rusage_system", seconds(usage.Stime), "curr_connections", s.connections, "threads", s.threads,
		"bytes_read", s.bytesRead.Load(), "bytes_written", s.bytesWritten.Load(),
		"limit_maxbytes", s.store.limit, "bytes", s.store.used, "curr_items", s.store.items, "evictions", s.store.evictions,
	}
	for name, count := range s.store.counts {
		figures = append(figures, name, count)
	}
	return figures
}

func (s *store) prefixSizes() (items, bytes map[string]int) {
	items, bytes = map[string]int{}, map[string]int{}
	for i := range s.buckets {
		for key, it := range s.buckets[i] {
			items[prefixOf(key)]++
			bytes[prefixOf(key)] += it.size
		}
	}
	return items, bytes
}

// describePrefixes answers "prefixes", "detail dump" and "prefixlist operation NAME...".
func (s *store) describePrefixes(words []string) string {
	var reply []string
	if words[0] == "prefixes" {
		items, bytes := s.prefixSizes()
		for name := range items {
			reply = append(reply, fmt.Sprintf("PREFIX %s itm %d tsz %d", name, items[name], bytes[name]))
		}
	}
	for name, use := range s.uses {
		if words[0] == "detail" || words[0] == "prefixlist" && slices.Contains(words[2:], name) {
			reply = append(reply, fmt.Sprintf("PREFIX %s get %d hit %d", name, use.gets, use.hits))
		}
	}
	if len(reply) > maxListedPrefixes {
		return "CLIENT_ERROR invalid: too many prefixes"
	}
	return strings.Join(append(reply, "END"), "\r\n")
}

func (s *store) scanPrefixes() string {
	items, bytes := s.prefixSizes()
	reply := []string{fmt.Sprintf("PREFIXES %d 0", len(items))}
	for _, name := range slices.Sorted(maps.Keys(items)) {
		reply = append(reply, fmt.Sprintf("%s %d %d %s", name, items[name], bytes[name], started.Format("20060102150405")))
	}
	return strings.Join(append(reply, "END"), "\r\n")
}
