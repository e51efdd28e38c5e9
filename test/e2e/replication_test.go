//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const (
	replicatedList = "/arcus_repl/cache_list/test"
	// The Enterprise server is not to be had, so this is always the stand-in.
	enterpriseImage = "stand-in/enterprise:e2e"
)

func replicated(c *arcusv1.ArcusMemcached) {
	c.Spec.Image.Name, c.Spec.Configuration.Memlimit = enterpriseImage, 20
	c.Spec.Replication = &arcusv1.Replication{SyncSeconds: 3, AllowSharedNodes: true}
}

func (s *scene) member(t require.TestingT, name string) *corev1.Pod {
	return kube.Get(t, s.Namespace, name, &corev1.Pod{})
}

// roles is each member's role, M or S, by its group and seat, such as g0-1.
type roles map[string]string

var replicatedEntry = regexp.MustCompile(`^g\d+\^([MS])\^[.\d]+:11211-test-arcus-mc-(g\d+-\d)\.`)

// roleLog holds the states of the cache list by how many entries had come or gone, which ZooKeeper counts. A watch may
// skip a state, but cannot misplace one.
type roleLog struct {
	*scene
	mu     sync.Mutex
	states map[int32]roles
	// checked is the last state that has been accounted for.
	checked int32
}

func (s *scene) watchRoles() *roleLog {
	log := &roleLog{scene: s, states: map[int32]roles{}, checked: s.znodes.Stat(s, replicatedList).Cversion}
	var watching sync.WaitGroup
	s.Cleanup(watching.Wait)
	watching.Go(func() {
		for s.Context().Err() == nil {
			entries, stat, changed, err := s.znodes.ChildrenW(replicatedList)
			if err != nil {
				continue
			}
			state := roles{}
			for _, entry := range entries {
				if match := replicatedEntry.FindStringSubmatch(entry); assert.NotNil(s, match, entry) {
					state[match[2]] = match[1]
				}
			}
			log.mu.Lock()
			log.states[stat.Cversion] = state
			log.mu.Unlock()
			select {
			case <-changed:
			case <-s.Context().Done():
			}
		}
	})
	log.expect("")
	return log
}

// expect waits for exactly these changes, in this order. Each is member=role, with no role for leaving.
func (l *roleLog) expect(changes string) {
	l.Helper()
	rig.Await(l, func(c *assert.CollectT) { require.NotNil(c, l.at(l.checked)) })
	state, version, want := maps.Clone(l.at(l.checked)), l.checked, map[int32]roles{}
	for change := range strings.FieldsSeq(changes) {
		member, role, _ := strings.Cut(change, "=")
		if version++; role != "" && state[member] != "" {
			version++ // One entry goes and another comes.
		}
		if state[member] = role; role == "" {
			delete(state, member)
		}
		want[version] = maps.Clone(state)
	}
	rig.Await(l, func(c *assert.CollectT) { assert.GreaterOrEqual(c, l.znodes.Stat(c, replicatedList).Cversion, version) })
	l.cache.AwaitReady()
	require.Equal(l, version, l.znodes.Stat(l, replicatedList).Cversion, "%s", l)
	rig.Await(l, func(c *assert.CollectT) { require.NotNil(c, l.at(version)) })
	for l.checked < version {
		if l.checked++; l.at(l.checked) != nil {
			require.Equal(l, want[l.checked], l.at(l.checked), "%s", l)
		}
	}
}

func (l *roleLog) at(version int32) roles {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.states[version]
}

func (l *roleLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var text strings.Builder
	for _, version := range slices.Sorted(maps.Keys(l.states)) {
		fmt.Fprintln(&text, version, l.states[version])
	}
	return text.String()
}

func (s *scene) loadGroups() *traffic.Values {
	return s.groupsApplication().Load(1500, 50)
}

func TestGroupsAreUpdatedSlavesFirstAndRemovedWhole(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(3, replicated)
	assert.Equal(t, "Server", s.cache.Get(t).Status.ReplicatedBy)
	values, log := s.loadGroups(), s.watchRoles()

	t.Log("these servers switch over, and their successors are told not to")
	s.Kubectl("create", "configmap", "settings", "--from-literal=replication.config=switchover=off")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replication.ConfigMap = &arcusv1.ConfigMapKey{Name: "settings"}
	})
	const switching = "g#-1= g#-1=S g#-0=S g#-1=M g#-0= g#-0=S "
	log.expect(strings.ReplaceAll(switching, "#", "2") + strings.ReplaceAll(switching, "#", "1") + strings.ReplaceAll(switching, "#", "0"))
	assert.Equal(t, 1.0, values.Kept())

	s.Kubectl("scale", "mc/test", "--replicas=1")
	log.expect("g2-0= g2-1= g1-0= g1-1=")
	kept := values.Kept()
	assert.InDelta(t, 0.33, kept, 0.1)

	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.Threads++ })
	log.expect("g0-0= g0-0=S g0-1= g0-0=M g0-1=S")
	assert.Equal(t, kept, values.Kept())

	s.Kubectl("scale", "mc/test", "--replicas=2")
	log.expect("g1-0=M g1-1=S")
}

func TestAGroupSurvivesTheLossOfAnyOneMember(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(3, replicated)
	values, log, killer := s.loadGroups(), s.watchRoles(), newKiller(t, s.member(t, "test-arcus-mc-g0-0"))
	const prefix = "test-arcus-mc-"
	for _, test := range []struct{ member, process, changes string }{
		{"g0-0", "memcached", "g0-0= g0-1=M g0-0=S"},
		{"g0-0", "arcus-agent", "g0-0= g0-0=S"},
		{"g1-0", "arcus-agent", "g1-0= g1-1=M g1-0=S"},
		{"g2-1", "memcached", "g2-1= g2-1=S"},
	} {
		killer.aim(s.member(t, prefix+test.member), test.process)()
		log.expect(test.changes)
		assert.Equal(t, 1.0, values.Kept(), test)
	}

	t.Log("a drain gets a group's master, and then not its last copy")
	evict := func(member string) error {
		return admin.SubResource("eviction").Create(t.Context(), s.member(t, prefix+member), &policyv1.Eviction{})
	}
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Replication.SyncSeconds = 3600 })
	s.cache.AwaitReady()
	rig.Await(t, func(c *assert.CollectT) { assert.NoError(c, evict("g2-0")) })
	s.AwaitEvent(arcusv1.ReasonNoSlave, "group g2 has no slave")
	rig.Await(t, func(c *assert.CollectT) {
		assert.Contains(c, s.cache.Get(c).Status.Message, "g2-0 has had time to sync")
	})
	require.ErrorContains(t, evict("g2-1"), "disruption budget")
	assert.Equal(t, 1.0, values.Kept())
}

func TestTheReplicationExampleSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.Apply(strings.ReplaceAll(example(t, "replication.yaml"), "replicas: 3", "replicas: 1\n  zookeeperServers: [zookeeper]"))
	t.Log("one Kubernetes node has no room for a slave")
	s.cache.AwaitFault(arcusv1.ReasonUnschedulable, "anti-affinity")
	rig.Await(t, func(c *assert.CollectT) {
		status := s.cache.Get(c).Status
		assert.Contains(c, status.Message, "group g0 has no slave")
		assert.Equal(c, []string{"Agent", "1/2"}, []string{status.ReplicatedBy, status.Ready})
	})
}
