package fleet

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
)

// slowToOpen has the leeway of its Network, and leads to an agent after five seconds.
type slowToOpen struct{ clusternet.Network }

func (slowToOpen) DialPod(ctx context.Context, _ *corev1.Pod, _ int) (net.Conn, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(5 * time.Second):
	}
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if _, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
			_, _ = io.WriteString(far, "HTTP/1.0 200 OK\r\n\r\n"+`{"items": 7}`)
		}
	}()
	return near, nil
}

func TestAnAgentIsAwaitedLongerThroughATunnelThanInsideTheCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pod := &Pod{Object: &corev1.Pod{Status: corev1.PodStatus{
			PodIP: "127.0.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		}}}
		pod.Object.UID = "uid"
		observed, tunnel, direct := &Fleet{Pods: []*Pod{pod}}, slowToOpen{&clusternet.PortForward{}}, slowToOpen{clusternet.Direct{}}

		answer := observed.AskFigures(t.Context(), tunnel)["uid"]
		require.NoError(t, answer.Err)
		assert.EqualValues(t, 7, answer.Items)
		pod.AskAgent(t.Context(), tunnel)
		assert.NotNil(t, pod.Agent)

		require.ErrorIs(t, observed.AskFigures(t.Context(), direct)["uid"].Err, context.DeadlineExceeded)
		pod.AskAgent(t.Context(), direct)
		assert.Nil(t, pod.Agent)
	})
}
