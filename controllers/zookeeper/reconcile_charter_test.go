package zookeeper

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// recoverLoneMember calls meddle just before the pod is patched, and returns the pod's charter and the last Event.
func recoverLoneMember(t *testing.T, meddle func(client.Client, *corev1.Pod) error) (charter, event string, err error) {
	ensemble := &arcusv1.ArcusZookeeper{
		ObjectMeta: metav1.ObjectMeta{Name: "zk", Namespace: "ns", Annotations: map[string]string{arcusv1.RecoverAnnotation: "true"}},
		Status:     arcusv1.ArcusZookeeperStatus{Stage: stageFormed},
	}
	workload := resources.ZookeeperWorkload(ensemble.Name, ensemble.Namespace)
	pod := &corev1.Pod{ObjectMeta: workload.Meta()}
	pod.Name = workload.PodName(0)

	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(arcusv1.AddToScheme(scheme), corev1.AddToScheme(scheme)))
	server := fake.NewClientBuilder().WithScheme(scheme).WithObjects(ensemble, pod).WithInterceptorFuncs(interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			if object.GetName() == pod.Name {
				if err := meddle(c, pod); err != nil {
					return err
				}
			}
			return c.Patch(ctx, object, patch, options...)
		},
	}).Build()
	observed, err := fleet.Read(t.Context(), server, workload)
	require.NoError(t, err)
	observed.Pods[0].Agent = &agentapi.Status{Member: agentapi.Member{ID: 1}}

	recorder := events.NewFakeRecorder(10)
	p := &pass{
		Reconciler: &Reconciler{Fresh: server, Recorder: recorder}, Client: &apply.Guard{Client: server, Fresh: server, Owner: ensemble},
		ensemble: ensemble, fleet: observed, now: time.Now(), secret: &corev1.Secret{}, peerService: &corev1.Service{},
	}
	err = p.charter(t.Context())

	for _, object := range []client.Object{ensemble, pod} {
		require.NoError(t, server.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	}
	assert.NotContains(t, ensemble.Annotations, arcusv1.RecoverAnnotation)
	for len(recorder.Events) > 0 {
		event = <-recorder.Events
	}
	return pod.Annotations[resources.CharterAnnotation], event, err
}

func TestARecoveryGoesAheadWhileTheKubeletReportsOnThePod(t *testing.T) {
	charter, event, err := recoverLoneMember(t, func(c client.Client, pod *corev1.Pod) error {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
		return c.Status().Update(t.Context(), pod)
	})
	require.NoError(t, err)
	assert.Contains(t, charter, `"ids":[1]`)
	assert.Contains(t, event, "Starting empty")
}

func TestARecoveryThatReachesNoPodSaysSo(t *testing.T) {
	charter, event, err := recoverLoneMember(t, func(client.Client, *corev1.Pod) error { return errors.New("a webhook refuses") })
	require.Error(t, err)
	assert.Empty(t, charter)
	assert.Regexp(t, "RecoveryFailed .*a webhook refuses.*annotate this resource with jam2in.com/recover=true again", event)
}
