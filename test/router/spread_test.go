//go:build integration

package router

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestThreeNodesLookLikeOne(t *testing.T) {
	newScene(t).each(map[string]func(*scene){
		"each key is at its owner alone":    placesKeysByTheRing,
		"reads of several keys":             mergesReads,
		"reads of several trees":            mergesTrees,
		"a CAS token holds for one write":   passesTokensOn,
		"a pipeline reads its own writes":   keepsTheOrderOfAPipeline,
		"a pipe may name keys of all nodes": splitsPipes,
		"flushes":                           flushesAllNodes,
	})
}

func placesKeysByTheRing(s *scene) {
	keys, owners := numbered("placed:", 300), s.Ring()
	s.connect().store(keys...)
	for _, n := range s.All[:s.Nodes] {
		var hits strings.Builder
		for _, key := range keys {
			if owners.Owner(key) == n.Address {
				hits.WriteString(hit(key, key))
			}
		}
		require.NotEmpty(s, hits.String())
		s.connectTo(n.Address).expect(get(keys...), hits.String()+end)
	}
}

func mergesReads(s *scene) {
	c, keys := s.connect(), numbered("merged:", 100)
	c.store(keys...)
	var asked []string
	var hits string
	for i := range 150 { // Some keys come twice.
		key := keys[i*7%len(keys)]
		asked, hits = append(asked, key, fmt.Sprint("absent:", i)), hits+hit(key, key)
	}
	c.expect(get(asked...)+listing("mget", "", asked...), hits+end+hits+end)
	c.expect(get(numbered("absent:", 20)...), end)
}

func mergesTrees(s *scene) {
	c, bare, trees := s.connect(), s.connectTo(s.StartNode().Address), numbered("tree:", 30)
	var requests strings.Builder
	for i := range 600 { // Each bkey is in two trees.
		fmt.Fprintf(&requests, "bop insert %s %d 0x0%d 3 create %d 0 0\r\n%03d\r\n", trees[i*7%len(trees)], i/2, i%3, i%5, i)
	}
	keys := slices.Concat(trees, numbered("absent:", 5))
	for _, query := range []string{"0..999 2000", "999..0 45", "100..200 7", "0..999 0 EQ 0x01 30", "7 10", "1000..2000 5"} {
		requests.WriteString(listing("bop smget", query+" duplicate", keys...) + listing("bop smget", query+" unique", keys...))
	}
	requests.WriteString(listing("bop mget", "0..999 1 3", keys...))
	require.NoError(s, commands.Compare(bare.socket, c.socket, []byte(requests.String()), commands.Mask))
	c.expect(listing("bop smget", "999..0 45 unique", keys...), "ELEMENTS 45\r\n")
}

func passesTokensOn(s *scene) {
	c, keys := s.connect(), numbered("token:", 20)
	c.store(keys...)
	reply := c.Must("gets " + strings.Join(keys, " "))
	require.Len(s, reply, 2*len(keys))
	for i, key := range keys {
		swap := fmt.Sprintf("cas %s 0 0 1 %s\r\nx\r\n", key, strings.Fields(reply[2*i])[4])
		c.expect(swap+swap+get(key), stored+"EXISTS\r\n"+hit(key, "x")+end)
	}
}

// The router joins gets, which must not carry one past a write.
func keepsTheOrderOfAPipeline(s *scene) {
	keys, counts := numbered("counter:", 20), map[string]int{}
	var requests, replies strings.Builder
	for _, key := range keys {
		requests.WriteString(get(key) + set(key, "1000"))
		replies.WriteString(end + stored)
	}
	for i := range 5000 {
		key, other := keys[i*i%len(keys)], keys[i%len(keys)]
		fmt.Fprintf(&requests, "%sincr %s 1%s\r\n%s", get(key), key, []string{"", " noreply"}[i%2], get(other, key))
		replies.WriteString(hit(key, strconv.Itoa(1000+counts[key])) + end)
		if counts[key]++; i%2 == 0 {
			fmt.Fprintf(&replies, "%d\r\n", 1000+counts[key])
		}
		replies.WriteString(hit(other, strconv.Itoa(1000+counts[other])) + hit(key, strconv.Itoa(1000+counts[key])) + end)
	}
	s.connect().expect(requests.String(), replies.String())
}

func splitsPipes(s *scene) {
	var pipe, reads, lists string
	for _, key := range numbered("list:", 20) {
		pipe += fmt.Sprintf("lop insert %[1]s -1 1 create 0 0 0 pipe\r\na\r\nlop insert %[1]s -1 1 pipe\r\nb\r\n", key)
		reads, lists = reads+"lop get "+key+" 0..-1\r\n", lists+"VALUE 0 2\r\n1 a\r\n1 b\r\n"+end
	}
	s.connect().expect(pipe+"lop insert absent 0 1\r\nx\r\n"+reads, "RESPONSE 41\r\n"+strings.Repeat("CREATED_STORED\r\n"+stored, 20)+"NOT_FOUND\r\n"+end+lists)
}

func flushesAllNodes(s *scene) {
	c, doomed, spared := s.connect(), numbered("doomed:", 50), numbered("spared:", 50)
	c.store(doomed...)
	hits := c.store(spared...)
	c.expect("flush_prefix doomed\r\n"+get(doomed...)+get(spared...), "OK\r\n"+end+hits)
	c.store("lone:key") // Two nodes do not know its prefix.
	c.expect("flush_prefix lone\r\nflush_prefix unused\r\n"+get("lone:key"), "OK\r\nNOT_FOUND\r\n"+end)
	for flush, reply := range map[string]string{"flush_all\r\n": "OK\r\n", "flush_all noreply\r\n": ""} {
		c.store(doomed...)
		c.expect(flush+get(doomed...)+set("after", "x")+get("after"), reply+end+stored+hit("after", "x")+end)
	}
}

func (s *scene) stats(address string) arcus.Stats { return s.figures(address, (*arcus.Conn).Stats) }

func (s *scene) figures(address string, read func(*arcus.Conn, context.Context) (arcus.Stats, error)) arcus.Stats {
	conn, err := arcus.Dial(s.Context(), address)
	require.NoError(s, err)
	defer conn.Close()
	stats, err := read(conn, s.Context())
	require.NoError(s, err)
	return stats
}

func TestStatsAndMetricsAreThoseOfTheWhole(t *testing.T) {
	s := newScene(t, "--max-connections=77")
	c, keys := s.connect(), numbered("counted:", 100)
	c.expect(get(keys...), end)
	c.expect(get(keys...), c.store(keys...))
	c.expect("ready\r\n", "READY\r\n")

	stats := s.stats(s.router.Address)
	for name, want := range map[string]int{
		"curr_items": 100, "get_hits": 100, "cmd_set": 100, "limit_maxbytes": 3 * 256 << 20, "pid": s.router.PID(), "curr_connections": 2,
	} {
		assert.EqualValues(t, want, stats.Int(name), name)
	}
	settings := s.figures(s.router.Address, (*arcus.Conn).Settings)
	for name, want := range map[string]int{"maxbytes": 3 * 256 << 20, "maxconns": 77, "item_size_max": 1 << 20} {
		assert.EqualValues(t, want, settings.Int(name), name)
	}

	s.router.AwaitMetric("arcus_router_connections", 1)
	for series, want := range map[string]int{
		`requests_total{command="get"}`: 2, `requests_total{command="set"}`: 100, "failed_requests_total": 0,
		"connections_total": 3, "max_connections": 77, "nodes": 3, "unreachable_nodes": 0, "zookeeper_connected": 1,
	} {
		assert.Equal(t, want, s.count(series), series)
	}
	assert.Positive(t, s.count("request_duration_seconds_count"))
	rig.CheckMetrics(t, s.router.Metrics(t))
}

func TestTheVersionIsTheOldestNodes(t *testing.T) {
	s, port := newScene(t), rig.Port(t)
	c, other := s.connect(), rig.Loopback(port)
	before := s.connectTo(s.All[0].Address).ask("version\r\n")
	assert.Equal(t, before, c.ask("version\r\n"))

	rig.StartListener(t, "tcp", other, append(rig.ArcusCommandWithoutSASL(t), "-l", "127.0.0.1", "-p", strconv.Itoa(port)))
	s.List(other)
	s.awaitNodes(4, 0)
	want := s.connectTo(other).ask("version\r\n")
	if number := func(reply string) *version.Version { return version.MustParseGeneric(strings.Fields(reply)[1]) }; number(before).LessThan(number(want)) {
		want = before
	}
	// A node counts as soon as it is listed, which is before the router has asked for its version.
	rig.Await(t, func(t *assert.CollectT) {
		assert.Contains(t, c.ask("version\r\n"), strings.TrimSuffix(want, "-stand-in"))
	})
}
