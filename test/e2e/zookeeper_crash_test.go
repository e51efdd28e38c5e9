//go:build e2e

package e2e

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// ZooKeeper's opcodes for the two writes of a resize.
const (
	opSetData  = 5
	opReconfig = 16
)

// mayfly is an operator that dies at each write, before it hears the reply, and is then started again.
type mayfly struct {
	clusternet.Network
	life                     atomic.Pointer[mayflyLife]
	reconfigs, confirmations atomic.Int32
}

type mayflyLife struct {
	context.Context
	end context.CancelFunc
}

// run lasts until the result is called.
func (m *mayfly) run(s *scene, agentImage string) (stop func()) {
	o := &options.Options{
		Namespaces: []string{s.ID}, MetricsAddress: "0", ProbeAddress: "0", CleanupTimeout: time.Hour,
		MemcachedImage: "docker.io/jam2in/arcus-memcached:1.15.0", ZookeeperImage: "docker.io/library/zookeeper:3.9",
	}
	surroundings := cluster
	surroundings.Network, surroundings.AgentImage = m, agentImage
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			life := &mayflyLife{}
			life.Context, life.end = context.WithCancel(ctx)
			m.life.Store(life)
			if err := kube.RunOperator(life, kube.Intercept(config, life.roundTrip), o, surroundings); life.Err() == nil {
				assert.NoError(s, err)
				cancel()
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

func (l *mayflyLife) roundTrip(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	if err := l.Err(); err != nil && request.Method != http.MethodGet {
		return nil, err
	}
	response, err := next.RoundTrip(request)
	if err != nil || !kube.IsWrite(request) || strings.HasSuffix(request.URL.Path, "/status") {
		return response, err
	}
	l.end()
	return nil, errors.Join(context.Canceled, response.Body.Close())
}

func (m *mayfly) DialPod(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error) {
	conn, err := m.Network.DialPod(ctx, pod, port)
	return mayflyConn{conn, m}, err
}

type mayflyConn struct {
	net.Conn
	*mayfly
}

func (c mayflyConn) Write(packet []byte) (int, error) {
	n, err := c.Conn.Write(packet)
	if len(packet) < 12 {
		return n, err
	}
	// A confirming write has to be followed by the next one in the same life, so only every second one kills.
	op := binary.BigEndian.Uint32(packet[8:])
	if op == opReconfig && c.reconfigs.Add(1) > 0 || op == opSetData && c.confirmations.Add(1)%2 == 1 {
		c.life.Load().end()
	}
	return n, err
}

func TestAnEnsembleNeedsNoOperatorAndSurvivesItsDeathAtEachStep(t *testing.T) {
	image := leader(t).Spec.Containers[0].Image
	stopOperator(t)
	s := newScene(t)
	operator := &mayfly{Network: cluster.Network}
	stop := operator.run(s, image)
	defer stop()

	s.createEnsemble(3)
	s.zk.AwaitReady()
	s.openZnodes(managedServer)
	verifyWrites := s.startWriter()
	for _, size := range []int32{1, 3} {
		s.setMembers(size)
		s.awaitMembers(int(size))
	}
	assert.GreaterOrEqual(t, operator.reconfigs.Load(), int32(4))
	s.Kubectl("patch", "zk/zk", "--type=merge", "-p", `{"spec":{"storage":{"size":"2Gi"}}}`)
	s.zk.AwaitReady()
	assert.Equal(t, "2Gi 2Gi 2Gi", s.Kubectl("get", "pvc", "-o", "jsonpath={.items[*].status.capacity.storage}"))
	stop()

	lives := s.zk.Lives(t)
	s.Kubectl("delete", "pods", "--all", "--wait=false")
	rig.Await(t, func(c *assert.CollectT) {
		pods := s.zk.Pods(c)
		require.Len(c, pods, 3)
		for i, life := range s.zk.Lives(c) {
			require.NotEqual(c, strings.Fields(lives[i])[1], strings.Fields(life)[1])
			assert.True(c, (&fleet.Pod{Object: &pods[i]}).Ready())
		}
	})
	verifyWrites()
}
