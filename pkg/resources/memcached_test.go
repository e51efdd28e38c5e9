package resources

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func memcached(t *testing.T, name string) Memcached {
	t.Helper()
	cache := &arcusv1.ArcusMemcached{}
	load(t, name, cache)
	return Memcached{
		Workload: MemcachedWorkload(cache), Platform: testPlatform, Cache: cache, Images: Images{Server: "arcus:1", Agent: "operator:1"},
		Ensemble: zookeeper.Address{Servers: []string{"b:2181", "a:2181"}, Chroot: "/shop"}, AgentHeedsGrace: true, AgentReplicates: true,
	}
}

func TestMemcachedObjects(t *testing.T) {
	for _, name := range []string{"memcached-plain", "memcached-full"} {
		m := memcached(t, name)
		before := m.Cache.DeepCopy()
		assertGolden(t, name, m.StatefulSet(3), m.Service(), m.DisruptionBudget(), m.NetworkPolicy(), m.Binding(), m.ServiceMonitor())
		assert.Equal(t, before, m.Cache, "building must not change the spec")
	}
}

// If one of these changes, upgrading the operator empties every running cache.
func TestMemcachedRestartHashIsFrozen(t *testing.T) {
	assert.Equal(t, "0f20dfec2cc6368a", memcached(t, "memcached-plain").restartHash())
	assert.Equal(t, "016a7048983d52fe", memcached(t, "memcached-full").restartHash())
}

func TestWhatRestartsACacheNode(t *testing.T) {
	base := memcached(t, "memcached-plain").restartHash()
	for restarts, changes := range map[bool]map[string]func(*Memcached){
		false: {
			"replicas":     func(m *Memcached) { m.Cache.Spec.Replicas = new(int32(9)) },
			"memlimit":     func(m *Memcached) { m.Cache.Spec.Configuration.Memlimit++ },
			"connections":  func(m *Memcached) { m.Cache.Spec.Configuration.Connections++ },
			"agent":        func(m *Memcached) { m.Images.Agent = "operator:2" },
			"server order": func(m *Memcached) { m.Ensemble.Servers = []string{"a:2181", "b:2181"} },
			"same image":   func(m *Memcached) { m.Cache.Spec.Image.Name = m.Images.Server },
			"migration":    func(m *Memcached) { m.Cache.Spec.Migration = &arcusv1.Migration{Enabled: true} },
			"monitoring":   func(m *Memcached) { m.Cache.Spec.Monitoring = &arcusv1.MemcachedMonitoring{MaxPrefixes: 5} },
			"autoscaling":  func(m *Memcached) { m.Cache.Spec.Autoscaling = &arcusv1.Autoscaling{MaxReplicas: 5} },
			"memory":       func(m *Memcached) { m.Cache.Spec.Resources.Limits = memory("1Gi") },
			"policy":       func(m *Memcached) { m.Cache.Spec.NetworkPolicy = nil },
		},
		true: {
			"threads":  func(m *Memcached) { m.Cache.Spec.Configuration.Threads++ },
			"image":    func(m *Memcached) { m.Cache.Spec.Image.Name = "arcus:2" },
			"ensemble": func(m *Memcached) { m.Ensemble.Chroot = "" },
			"pod":      func(m *Memcached) { m.Cache.Spec.Pod.PriorityClassName = "high" },
			"CPU": func(m *Memcached) {
				m.Cache.Spec.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}
			},
		},
	} {
		for name, change := range changes {
			m := memcached(t, "memcached-plain")
			change(&m)
			assert.Equal(t, restarts, m.restartHash() != base, name)
		}
	}
}

func TestAGracePeriodIsWhatALeaveNeeds(t *testing.T) {
	for want, change := range map[int64]func(*Memcached){
		120:  func(m *Memcached) { m.Cache.Spec.Migration = &arcusv1.Migration{TimeLimitSeconds: 60} },
		900:  func(m *Memcached) { m.Cache.Spec.Migration = &arcusv1.Migration{Enabled: true} },
		360:  func(m *Memcached) { m.Cache.Spec.Migration = &arcusv1.Migration{Enabled: true, TimeLimitSeconds: 60} },
		180:  func(m *Memcached) { m.Cache.Spec.Replication, m.Grouped = &arcusv1.Replication{}, true },
		3900: func(m *Memcached) { m.AgentHeedsGrace = false },
	} {
		m := memcached(t, "memcached-plain")
		change(&m)
		assert.Equal(t, want, *m.PodTemplate().Spec.TerminationGracePeriodSeconds)
	}
}

func TestWritingADefaultOutRestartsNothing(t *testing.T) {
	m := memcached(t, "memcached-replicated")
	m.Cache.Spec.Replication = &arcusv1.Replication{ConfigMap: &arcusv1.ConfigMapKey{Name: "settings"}}
	implied := m.GroupSet(0, 0, 2)
	m.Cache.Spec.Replication = &arcusv1.Replication{
		NodesPerGroup: 2, SyncSeconds: 60, ConfigMap: &arcusv1.ConfigMapKey{Name: "settings", Key: "replication.config"},
	}
	assert.Equal(t, implied, m.GroupSet(0, 0, 2))
}

func TestOpenShiftsRunLevelProjectsGetAUID(t *testing.T) {
	m := memcached(t, "memcached-plain")
	m.AssignsUIDs, m.Namespace = true, "shop"
	assert.Nil(t, m.PodTemplate().Spec.SecurityContext.RunAsUser)
	m.Namespace = "default"
	assert.Equal(t, new(defaultUID), m.PodTemplate().Spec.SecurityContext.RunAsUser)
}

func memory(quantity string) corev1.ResourceList {
	if quantity == "" {
		return nil
	}
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(quantity)}
}

func TestGivenMemoryWinsAndRequestsStayWithinLimits(t *testing.T) {
	for given, want := range map[[2]string][2]string{
		{"", ""}: {"300Mi", "300Mi"}, {"1Mi", ""}: {"1Mi", "300Mi"}, {"1Gi", ""}: {"1Gi", "1Gi"}, {"", "200Mi"}: {"200Mi", "200Mi"},
	} {
		got := withDefaults(corev1.ResourceRequirements{Requests: memory(given[0]), Limits: memory(given[1])}, 300*mebibyte-1)
		assert.Equal(t, want, [2]string{got.Requests.Memory().String(), got.Limits.Memory().String()})
	}
}

func TestALimitThatAFullNodeExceedsIsAcceptedWithAWarning(t *testing.T) {
	m := memcached(t, "memcached-plain")
	m.Cache.Spec.Configuration.Memlimit, m.Cache.Spec.Configuration.Connections = 64, 1000
	assert.Empty(t, m.MemoryWarning(), "a derived limit")

	m.Cache.Spec.Resources.Limits = memory("66Mi")
	require.NoError(t, m.Check())
	assert.Regexp(t, `limits.memory is 66Mi, .* 64 MB takes about 91Mi, .* raise the limit to 280Mi`, m.MemoryWarning())

	m.Cache.Spec.Resources.Limits = memory("100Mi")
	assert.Empty(t, m.MemoryWarning())
	m.Cache.Spec.Migration = &arcusv1.Migration{Enabled: true}
	assert.Contains(t, m.MemoryWarning(), "about 111Mi")
}

func TestMemcachedCheck(t *testing.T) {
	m := memcached(t, "memcached-plain")
	require.NoError(t, m.Check())
	m.Cache.Spec.Resources.Limits = memory("100Mi")
	require.ErrorContains(t, m.Check(), "spec.resources.limits.memory")

	m = memcached(t, "memcached-plain")
	m.ClusterDomain = strings.Repeat("d", 128-len("test-arcus-mc-2.test-arcus-mc.shop.svc."))
	require.NoError(t, m.Check())
	m.Cache.Spec.Replicas = new(int32(11))
	require.ErrorContains(t, m.Check(), "has 129 bytes")
}

func TestOpenShiftChoosesTheUser(t *testing.T) {
	m := memcached(t, "memcached-plain")
	m.AssignsUIDs = true
	context := m.PodTemplate().Spec.SecurityContext
	assert.Nil(t, context.RunAsUser)
	assert.Nil(t, context.RunAsGroup)
	assert.True(t, *context.RunAsNonRoot)
}
