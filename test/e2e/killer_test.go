//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// killer can send SIGKILL to a container's processes, which nothing inside the container can do to its first.
type killer struct{ *kube.Namespace }

func newKiller(t testing.TB, beside *corev1.Pod) killer {
	k := killer{kube.NewNamespace(t, admin)}
	k.Kubectl("label", "namespace", k.ID, "--overwrite", "pod-security.kubernetes.io/enforce=privileged")
	rig.Await(t, func(c *assert.CollectT) { assert.True(c, k.Has(c, "default", &corev1.ServiceAccount{})) })
	k.Apply(fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {name: killer}, spec: {hostPID: true, nodeName: %q,
  terminationGracePeriodSeconds: 0, containers: [{name: c, image: %q, command: [sleep, "3600"]}]}}`,
		beside.Spec.NodeName, beside.Spec.Containers[0].Image))
	k.Kubectl("wait", "pod/killer", "--for=condition=Ready", "--timeout=3m")
	return k
}

// aim finds the process with a name in a pod's container, and returns the function that kills it.
func (k killer) aim(pod *corev1.Pod, name string) (kill func()) {
	k.Helper()
	return k.aimSignal(pod, name, "KILL")
}

func (k killer) aimSignal(pod *corev1.Pod, name, signal string) (send func()) {
	k.Helper()
	_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	require.NotEmpty(k, container)
	pid := strings.TrimSpace(k.Kubectl("exec", "killer", "--", "sh", "-c",
		`cd /proc; for p in [0-9]*; do grep -qs "$0" $p/cgroup && grep -qsx "$1" $p/comm && echo $p; done; true`, container, name))
	require.Regexp(k, `^\d+$`, pid)
	return func() { k.Kubectl("exec", "killer", "--", "sh", "-c", `kill -"$0" "$1"`, signal, pid) }
}
