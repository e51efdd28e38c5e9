package memcached

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func TestTheClockDecidesWhenAPodIsLostAndAFailureToRemoveItShows(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	// Its address is refused, so no pass needs an ensemble.
	cache := &arcusv1.ArcusMemcached{
		ObjectMeta: metav1.ObjectMeta{Name: "test", Namespace: "ns"},
		Spec:       arcusv1.ArcusMemcachedSpec{Replicas: new(int32(1)), ZookeeperServers: []string{"not a host"}},
	}
	pod := &corev1.Pod{ObjectMeta: resources.MemcachedWorkload(cache).Meta()}
	pod.Name, pod.Finalizers, pod.DeletionTimestamp = pod.Name+"-0", []string{"test"}, new(metav1.NewTime(start))

	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(arcusv1.AddToScheme(scheme), corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme)))
	always := func(client.Object) []string { return []string{"test"} }
	server := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cache, pod).WithStatusSubresource(cache).
		WithIndex(pod, "instance", always).WithIndex(cache, serviceCodeIndex, always).
		WithInterceptorFuncs(interceptor.Funcs{Delete: func(context.Context, client.WithWatch, client.Object, ...client.DeleteOption) error {
			return errors.New("a webhook refuses")
		}}).Build()
	clock := clocktesting.NewFakePassiveClock(start)
	r := &Reconciler{Client: server, Fresh: server, Recorder: &events.FakeRecorder{}, Sessions: &zookeeper.Pool{}, Clock: clock}
	degraded := func() *metav1.Condition {
		_, err := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(cache)})
		require.NoError(t, errors.Join(err, server.Get(t.Context(), client.ObjectKeyFromObject(cache), cache)))
		return meta.FindStatusCondition(cache.Status.Conditions, arcusv1.ConditionDegraded)
	}

	first := degraded()
	assert.NotContains(t, first.Message, "webhook")
	assert.True(t, first.LastTransitionTime.Time.Equal(start))
	clock.SetTime(start.Add(time.Minute))
	assert.Regexp(t, "^spec.zookeeperServers: .*; removing lost pod test-arcus-mc-0: a webhook refuses$", degraded().Message)
}
