package resources

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

func ensemble(t *testing.T) Zookeeper {
	t.Helper()
	z := Zookeeper{Platform: testPlatform, Ensemble: &arcusv1.ArcusZookeeper{}, Images: Images{Server: "zookeeper:1", Agent: "operator:1"}, Password: "password"}
	load(t, "zookeeper", z.Ensemble)
	z.Workload, z.OperatorNamespace = ZookeeperWorkload(z.Ensemble.Name, z.Ensemble.Namespace), "arcus-system"
	return z
}

func TestZookeeperObjects(t *testing.T) {
	z := ensemble(t)
	assertGolden(t, "zookeeper", z.StatefulSet(3), z.PeerService(), z.ClientService(), z.NetworkPolicy(), z.BackupCronJob(), z.RestoreJob())
	assert.Equal(t, ensemble(t).Ensemble, z.Ensemble, "building must not change the spec")
}

// If this changes, upgrading the operator restarts every ensemble.
func TestZookeeperRestartHashIsFrozen(t *testing.T) {
	assert.Equal(t, "bc6566f2f19f3829", ensemble(t).restartHash())
}

func TestSizesAndBackupsAreNoPartOfAMembersPod(t *testing.T) {
	z := ensemble(t)
	spec := &z.Ensemble.Spec
	spec.Replicas, spec.Storage.Size, spec.Backup, spec.Restore = new(int32(5)), new(resource.MustParse("9Gi")), nil, nil
	assert.Equal(t, ensemble(t).PodTemplate(), z.PodTemplate())
}

func TestTheHeapFollowsTheMemoryLimit(t *testing.T) {
	z := ensemble(t)
	for limit, heap := range map[string]string{"": "256", "384Mi": "128", "4Gi": "3071"} {
		z.Ensemble.Spec.Resources.Limits = memory(limit)
		require.NoError(t, z.Check())
		assert.Contains(t, z.PodTemplate().Spec.Containers[0].Env, corev1.EnvVar{Name: "ZK_SERVER_HEAP", Value: heap})
	}
	z.Ensemble.Spec.Resources.Limits = memory("256Mi")
	require.ErrorContains(t, z.Check(), "spec.resources.limits.memory")
}

func TestOpenShiftChoosesTheVolumesGroup(t *testing.T) {
	z := ensemble(t)
	z.AssignsUIDs = true
	for _, pod := range []corev1.PodSpec{z.PodTemplate().Spec, z.RestoreJob().Spec.Template.Spec} {
		assert.Nil(t, pod.SecurityContext.FSGroup)
		assert.Nil(t, pod.SecurityContext.RunAsUser)
	}
}

func TestJVMOptionsThatCannotWorkAreNamed(t *testing.T) {
	for flags, want := range map[string][3]string{
		"-Xmx300m -Dzookeeper.forceSync=no": {},
		"-XX:MaxRAMPercentage=40":           {"the heap size", "", ""},
		"-XX:MaxRAMPercentage=90":           {"the heap size", "a heap of 461Mi", ""},
		"-Dzookeeper.preAllocSize=1":        {"", "", "set it in spec.configuration"},
		"-Dzookeeper.skipACL=yes":           {"", "", "remove that option"},
	} {
		z := ensemble(t)
		z.Ensemble.Spec.Pod.Env = []corev1.EnvVar{{Name: "JVMFLAGS", Value: flags}}
		for i, got := range []string{z.AgentsJVMOption(), z.MemoryWarning(), z.OverriddenOption()} {
			assert.Contains(t, got, want[i], flags)
			assert.Equal(t, want[i] == "", got == "", flags)
		}
	}
}
