//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestTheCompatibleManifestRunsScalesAndGoes(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.Apply(example(t, "existing-ensemble.yaml"))
	s.cache.AwaitReady()
	assert.Regexp(t, `(?s)test-arcus-mc-0 +1/1 +Running +0.*test-arcus-mc-1 +1/1 +Running +0.*test-arcus-mc-2 +1/1 +Running +0`, s.Kubectl("get", "pods"))
	assert.Regexp(t, `test +\w+ +3/3 +memcached +jam2in/arcus-memcached:1.11.7`, s.Kubectl("get", "memcacheds.jam2in.com"))
	s.awaitExactZnodes(3)
	s.use(s, s.pod(t, 0), func(conn *arcus.Conn) {
		settings, err := conn.Settings(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []int64{100 << 20, 1000, 10}, []int64{settings.Int("maxbytes"), settings.Int("maxconns"), settings.Int("num_threads")})
	})

	runIDs := s.cache.RunIDs(t)
	for _, replicas := range []int{5, 2} {
		s.Kubectl("scale", "mc/test", fmt.Sprint("--replicas=", replicas))
		s.cache.AwaitReady()
		s.awaitExactZnodes(replicas)
		assert.Equal(t, runIDs[:2], s.cache.RunIDs(t)[:2])
	}

	s.cache.Delete()
	s.cache.AwaitGone()
	assert.Equal(t, []string{"/arcus/cache_list", mappings, "/arcus/client_list"}, s.znodes.Leaves(t, "/arcus"))
	assert.Empty(t, s.znodes.List(t, "/arcus_operator"))
}

func TestTheSampleApplicationMissesHitsAndExpires(t *testing.T) {
	t.Parallel()
	runSampleApplication(t, nil)
}

func TestTheSampleApplicationLogsIn(t *testing.T) {
	t.Parallel()
	runSampleApplication(t, &arcusv1.Auth{Enabled: true})
}

func runSampleApplication(t *testing.T, auth *arcusv1.Auth) {
	image := os.Getenv("E2E_HELLO_IMAGE")
	require.NotEmpty(t, image, "E2E_HELLO_IMAGE must name the image of examples/hello")
	s := withStandaloneZooKeeper(t)
	s.createCache(2, func(c *arcusv1.ArcusMemcached) {
		c.Spec.ZookeeperServers, c.Spec.ServiceCode = []string{" zookeeper/a/chroot , "}, "$(HOME)-가"
		c.Spec.NetworkPolicy, c.Spec.Auth = &arcusv1.NetworkPolicy{}, auth
	})
	assert.Len(t, s.znodes.List(t, "/a/chroot/arcus/cache_list/$(HOME)-가"), 2)
	s.Apply(regexp.MustCompile(`image: .*`).ReplaceAllLiteralString(example(t, "hello/hello.yaml"), "image: "+image))

	for _, want := range []string{"hello spring!\n", "hello arcus!\n", "hello spring!\n"} {
		rig.Await(t, func(c *assert.CollectT) {
			answer, _ := s.TryKubectl("", "get", "--raw", "/api/v1/namespaces/"+s.ID+"/services/hello:http/proxy/")
			assert.Equal(c, want, answer)
		})
	}
}

// watchRing returns the function that tells the fewest members that the ring has had since.
func (s *scene) watchRing() (fewest func() int) {
	sizes, stop := make(chan []int), make(chan struct{})
	go func() {
		var seen []int
		defer func() { sizes <- seen }()
		for {
			entries, _, changed, err := s.znodes.ChildrenW(cacheList)
			if err != nil {
				continue
			}
			seen = append(seen, len(entries))
			select {
			case <-changed:
			case <-stop:
				return
			}
		}
	}()
	return func() int {
		close(stop)
		return slices.Min(<-sizes)
	}
}

func TestSettingsChangeLiveOrOneNodeAtATime(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(3)
	awaitSettings := func(memlimit, connections int32) {
		s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
			c.Spec.Configuration.Memlimit, c.Spec.Configuration.Connections = memlimit, connections
		})
		s.cache.AwaitReady()
		for ordinal := range 3 {
			s.use(s, s.pod(t, ordinal), func(conn *arcus.Conn) {
				settings, err := conn.Settings(t.Context())
				require.NoError(t, err)
				assert.Equal(t, []int64{int64(memlimit) << 20, int64(connections)}, []int64{settings.Int("maxbytes"), settings.Int("maxconns")})
			})
		}
	}

	runIDs, survivors := s.cache.RunIDs(t), s.mark()
	awaitSettings(32, 1200)
	assert.Equal(t, runIDs, s.cache.RunIDs(t))
	assert.Equal(t, 3, survivors())

	// Only the node that has taken its memory has to restart for less.
	s.use(s, s.pod(t, 1), func(conn *arcus.Conn) {
		for i := range 200 {
			require.NoError(t, conn.Set(t.Context(), fmt.Sprint(i), make([]byte, 200<<10), 0))
		}
	})
	awaitSettings(16, 1200)
	after := s.cache.RunIDs(t)
	assert.Equal(t, []bool{true, false, true}, []bool{runIDs[0] == after[0], runIDs[1] == after[1], runIDs[2] == after[2]})

	// More than the containers have room for.
	survivors = s.mark()
	awaitSettings(256, 1200)
	assert.Equal(t, after, s.cache.RunIDs(t))
	assert.Equal(t, 3, survivors())
	assert.Equal(t, "519Mi", s.pod(t, 0).Status.ContainerStatuses[0].Resources.Limits.Memory().String())

	fewest := s.watchRing()
	s.rollAll()
	assert.Equal(t, 2, fewest())
	s.awaitExactZnodes(3)
}

func TestMistakesShowTheirCauseAndSpareTheOtherNodes(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(2)
	good, spared := s.cache.Get(t).Spec, s.cache.RunIDs(t)[0]
	for _, mistake := range []struct {
		reason, words string
		commit        func(*arcusv1.ArcusMemcachedSpec)
	}{
		{arcusv1.ReasonImagePullFailed, "127.0.0.1:1/none", func(spec *arcusv1.ArcusMemcachedSpec) {
			spec.Image = arcusv1.Image{Name: "127.0.0.1:1/none:0"}
		}},
		{arcusv1.ReasonUnschedulable, "Insufficient cpu", func(spec *arcusv1.ArcusMemcachedSpec) {
			spec.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10000")}
		}},
		{arcusv1.ReasonServerCrashing, "greater than 0", func(spec *arcusv1.ArcusMemcachedSpec) {
			spec.Configuration.ExtraArgs = []string{"-R", "0"}
		}},
		{arcusv1.ReasonZooKeeperUnreachable, "127.0.0.1:1: connection refused", func(spec *arcusv1.ArcusMemcachedSpec) {
			spec.ZookeeperServers = []string{"127.0.0.1:1"}
		}},
	} {
		s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
			c.Spec = *good.DeepCopy()
			mistake.commit(&c.Spec)
		})
		s.cache.AwaitFault(mistake.reason, mistake.words)
		rig.Await(t, func(c *assert.CollectT) {
			table, _ := s.TryKubectl("", "get", "mc")
			assert.Contains(c, table, mistake.words)
		})
		s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec = good })
		s.cache.AwaitReady()
		assert.Equal(t, spared, s.cache.RunIDs(t)[0], mistake.reason)
	}
}

func TestADrainTakesOneNodeAndLeavesNoOldValues(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(2)
	pods := s.cache.Pods(t)
	moved := ownKeys(pods)[1]
	s.use(s, &pods[0], func(conn *arcus.Conn) { require.NoError(t, conn.Set(t.Context(), moved, []byte("old"), 0)) })

	evict := func(pod *corev1.Pod) error {
		return admin.SubResource("eviction").Create(t.Context(), pod, &policyv1.Eviction{})
	}
	s.use(s, &pods[1], func(*arcus.Conn) { // An open connection keeps the leaver around.
		rig.Await(t, func(c *assert.CollectT) { assert.NoError(c, evict(&pods[1])) })
		require.ErrorContains(t, evict(&pods[0]), "disruption budget")
	})
	rig.Await(t, func(c *assert.CollectT) { assert.NotEqual(c, pods[1].UID, s.pod(c, 1).UID) })
	s.awaitExactZnodes(2)
	s.use(s, &pods[0], func(conn *arcus.Conn) {
		_, err := conn.Get(t.Context(), moved)
		assert.ErrorIs(t, err, arcus.ErrMiss)
	})
}
