package autoscale

import (
	"container/list"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// shard is one server. Unlike in simulation, it evicts whatever room the others have.
type shard struct {
	agentapi.Figures
	order  list.List
	places map[string]*list.Element
}

func (s *shard) read(key string) {
	if s.Commands++; s.places[key] != nil {
		s.order.MoveToFront(s.places[key])
		return
	}
	s.Commands++
	s.places[key] = s.order.PushFront(key)
	if s.order.Len() > itemsPerShard {
		evicted, _ := s.order.Remove(s.order.Back()).(string)
		delete(s.places, evicted)
		s.Evictions++
	}
}

// aftermath is what a change of size leaves on the nodes that were there before.
type aftermath struct {
	migrates bool
	// purgeAfter is how long they hold the keys that they no longer own.
	purgeAfter time.Duration
}

// shardedCache starts full, with two nodes, and has its keys read at random.
type shardedCache struct {
	aftermath
	shards    map[string]*shard
	ring      ring.Ring
	oldShards []*shard
	changedAt time.Duration
}

const (
	itemsPerShard  = 1000
	readsPerSecond = 10
)

func (c *shardedCache) resize(nodes int32, now time.Duration) {
	var names []string
	c.oldShards, c.changedAt = nil, now
	for node := range nodes {
		name := fmt.Sprint("g", node)
		if names = append(names, name); c.shards[name] == nil {
			c.shards[name] = &shard{places: map[string]*list.Element{}}
		} else {
			c.oldShards = append(c.oldShards, c.shards[name])
		}
	}
	c.ring = ring.New(names)
	for _, old := range c.oldShards {
		for place := old.order.Back(); place != nil && c.migrates; place = place.Prev() {
			if key, _ := place.Value.(string); c.owner(key) != old {
				c.owner(key).read(key)
			}
		}
	}
}

func (c *shardedCache) owner(key string) *shard { return c.shards[c.ring.Owner(key)] }

func (c *shardedCache) purgeIfDue(now time.Duration) {
	if now-c.changedAt < c.purgeAfter {
		return
	}
	for _, old := range c.oldShards {
		for key, place := range old.places {
			if c.owner(key) != old {
				old.order.Remove(place)
				delete(old.places, key)
			}
		}
	}
	c.oldShards = nil
}

func (c *shardedCache) sample(now time.Duration) Sample {
	nodes := map[string]agentapi.Figures{}
	for name, s := range c.shards {
		s.Items, s.Bytes, s.MaxBytes, s.MaxConnections = int64(s.order.Len()), int64(s.order.Len())<<10, itemsPerShard<<10, 1
		nodes[name] = s.Figures
	}
	return Sample{time.Unix(0, 0).Add(now), nodes}
}

// grow returns each size in turn, and when the last was reached.
func grow(seed uint64, keys int, after aftermath, policy Policy) (sizes []int32, took time.Duration) {
	c, random := &shardedCache{aftermath: after, shards: map[string]*shard{}}, rand.New(rand.NewPCG(seed, 9))
	read := func(count int) {
		for range count {
			key := fmt.Sprint(seed, ":", random.IntN(keys))
			c.owner(key).read(key)
		}
	}
	c.resize(2, 0)
	read(3 * keys)
	var history History
	sizes = []int32{2}
	for now, step := time.Duration(0), policy.Interval(); now < policy.Retention+10*time.Minute; now += step {
		read(int(readsPerSecond * step.Seconds()))
		c.purgeIfDue(now)
		history.Add(c.sample(now), policy)
		nodes := sizes[len(sizes)-1]
		if next := policy.Bound(history.Decide(policy, nodes).Nodes); next > nodes {
			c.resize(next, now)
			sizes, took = append(sizes, next), now
		}
	}
	return sizes, took
}

var aftermaths = map[string]aftermath{
	"purged at once":              {migrates: true},
	"copied, and purged late":     {migrates: true, purgeAfter: 10 * time.Minute},
	"not copied, and purged late": {purgeAfter: 10 * time.Minute},
	"never purged":                {purgeAfter: day},
}

func TestTheEvictionsThatFollowAMoveAddNoNode(t *testing.T) {
	hasty := defaults
	hasty.Up = 15 * time.Second
	for name, after := range aftermaths {
		for seed, policy := range []Policy{defaults, defaults, hasty, hasty} {
			sizes, _ := grow(uint64(seed), 2500, after, policy)
			assert.Equal(t, []int32{2, 3}, sizes, "%s, with a window of %s", name, policy.Up)
		}
	}
}

func TestACacheThatIsStillTooSmallAfterAMoveGrowsOnceItIsFull(t *testing.T) {
	for name, after := range aftermaths {
		sizes, took := grow(1, 6000, after, defaults)
		assert.Equal(t, []int32{2, 3, 5, 6}, sizes, name)
		assert.Less(t, took, defaults.Retention, name)
	}
}

func TestANodeWithRoomExplainsOnlySoManyEvictions(t *testing.T) {
	for name, test := range map[string]struct {
		from              time.Duration
		gained, newEvicts int64
		want              int32
	}{
		"as many as it gains":           {0, 1000, 0, 2},
		"not many more":                 {0, 100, 0, 3},
		"none once it evicts too":       {0, 1000, 1, 3},
		"none after the retention time": {defaults.Retention, 1000, 0, 3},
	} {
		var history History
		for now := time.Duration(0); now <= test.from+defaults.Up; now += time.Minute {
			minutes := int64(max(0, now-test.from) / time.Minute)
			history.Add(Sample{time.Unix(0, 0).Add(now), map[string]agentapi.Figures{
				"old": {Items: 5000, Evictions: 1000 * minutes, MaxBytes: 1, MaxConnections: 1},
				"new": {Items: test.gained * minutes, Evictions: test.newEvicts * minutes, MaxBytes: 1, MaxConnections: 1},
			}}, defaults)
		}
		assert.Equal(t, test.want, history.Decide(defaults, 2).Nodes, name)
	}
}
