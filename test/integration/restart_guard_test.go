//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// restartGuard fails the test if the operator restarts a ready pod while another is away.
type restartGuard struct {
	*scene
	// confirmed is the cache as the operator last confirmed it, which it does before each deletion. The spec may have changed since.
	confirmed atomic.Pointer[arcusv1.ArcusMemcached]
}

func (g *restartGuard) intercept(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet && strings.HasSuffix(request.URL.Path, "/memcacheds/test") {
		if cache := new(arcusv1.ArcusMemcached); admin.Get(request.Context(), client.ObjectKey{Namespace: g.ID, Name: "test"}, cache) == nil {
			g.confirmed.Store(cache)
		}
	}
	if request.Method != http.MethodDelete || !strings.Contains(request.URL.Path, "/pods/") {
		return next.RoundTrip(request)
	}
	pods := g.Cache("test").Pods(g)
	response, err := next.RoundTrip(request)
	victim := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == path.Base(request.URL.Path) })
	if err == nil && response.StatusCode == http.StatusOK && (&fleet.Pod{Object: &pods[victim]}).Ready() {
		g.judge(&pods[victim], pods)
	}
	return response, err
}

func (g *restartGuard) judge(victim *corev1.Pod, pods []corev1.Pod) {
	group := victim.Labels[resources.GroupLabel]
	scalesIn := group == "" && !hasPlace(g.confirmed.Load(), victim)
	var copies int
	for i := range pods {
		if pod := (&fleet.Pod{Object: &pods[i]}); scalesIn {
			assert.False(g, pod.Terminating(), "%s left together with %s", victim.Name, pods[i].Name)
		} else {
			assert.True(g, pod.Ready(), "%s was restarted while %s was away", victim.Name, pods[i].Name)
		}
		if pods[i].Labels[resources.GroupLabel] == group {
			copies++
		}
	}
	assert.True(g, group == "" || copies > 1, "%s was its group's last copy", victim.Name)
}

func hasPlace(cache *arcusv1.ArcusMemcached, pod *corev1.Pod) bool {
	for ordinal := range *cache.Spec.Replicas {
		if pod.Name == fmt.Sprint(workload, "-", ordinal) {
			return true
		}
	}
	return false
}

func TestAScaleInDoesNotWaitForAFailingPod(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.StartZooKeeper(t))
	s.intercept = (&restartGuard{scene: s}).intercept
	s.restartOperator()
	cache := s.ready(3)
	s.kubelet.with(func() { s.kubelet.unschedulable = workload + "-1" })
	require.NoError(t, admin.Delete(t.Context(), &cache.Pods(s)[1]))
	cache.Await(arcusv1.ConditionDegraded, metav1.ConditionTrue, arcusv1.ReasonUnschedulable, workload+"-1")

	// The leaver was made without migration, so the operator deletes it itself, with more time.
	assert.EqualValues(t, 900, s.deletionGrace(workload+"-2", func() {
		cache.Edit(func(c *arcusv1.ArcusMemcached) {
			c.Spec.Replicas, c.Spec.Migration = new(int32(2)), &arcusv1.Migration{Enabled: true}
		})
	}))
	s.kubelet.with(func() { s.kubelet.unschedulable = "" })
	cache.AwaitReady()
}
