// Package kube is how the integration and end-to-end tests act as a user of a cluster.
package kube

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Namespace belongs to one test, and enforces the restricted Pod Security level.
type Namespace struct {
	testing.TB
	Client client.WithWatch
	// ID is the name of the namespace.
	ID string
}

// NewNamespace creates a namespace that is deleted when the test ends.
func NewNamespace(t testing.TB, c client.WithWatch) *Namespace {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "arcus-test-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	require.NoError(t, c.Create(t.Context(), namespace))
	n := &Namespace{t, c, namespace.Name}
	t.Cleanup(func() {
		if t.Failed() {
			for _, command := range []string{
				"get arcus,statefulsets,deployments,pods,jobs,pvc", "events --types Warning",
				"logs --prefix --tail 15 --selector app.kubernetes.io/managed-by",
				"get events --field-selector type=Normal,involvedObject.apiVersion=jam2in.com/v1 --sort-by .metadata.creationTimestamp",
			} {
				output, _ := n.TryKubectl("", strings.Fields(command)...)
				t.Log("\n" + output)
			}
		}
		assert.NoError(t, client.IgnoreNotFound(c.Delete(context.Background(), namespace)))
	})
	return n
}

// TryKubectl runs kubectl in the namespace and returns all that it printed.
func (n *Namespace) TryKubectl(stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	command := exec.CommandContext(ctx, "kubectl", append([]string{"--namespace", n.ID}, args...)...)
	// Over a WebSocket, exec may get output before it has opened its streams, and then complains of it or drops it.
	command.Stdin, command.Env = strings.NewReader(stdin), append(command.Environ(), "KUBECTL_REMOTE_COMMAND_WEBSOCKETS=false")
	output, err := command.CombinedOutput()
	return string(output), err
}

// Kubectl is TryKubectl for a command that must succeed.
func (n *Namespace) Kubectl(args ...string) string {
	n.Helper()
	output, err := n.TryKubectl("", args...)
	require.NoError(n, err, output)
	return output
}

// Apply applies a manifest.
func (n *Namespace) Apply(manifest string) {
	n.Helper()
	output, err := n.TryKubectl(manifest, "apply", "-f", "-")
	require.NoError(n, err, output)
}

// Get reads an object into the given one.
func Get[T client.Object](t require.TestingT, n *Namespace, name string, object T) T {
	require.NoError(t, n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.ID, Name: name}, object))
	return object
}

// Edit changes an object, and tries again when somebody else was quicker.
func Edit[O any, T interface {
	client.Object
	*O
}](n *Namespace, name string, change func(T)) {
	n.Helper()
	backoff := retry.DefaultRetry
	backoff.Steps = 100
	require.NoError(n, retry.RetryOnConflict(backoff, func() error {
		object := Get(n, n, name, T(new(O)))
		change(object)
		return n.Client.Update(n.Context(), object)
	}))
}

// Has reports whether an object exists.
func (n *Namespace) Has(t require.TestingT, name string, kind client.Object) bool {
	err := n.Client.Get(context.Background(), client.ObjectKey{Namespace: n.ID, Name: name}, kind)
	if !apierrors.IsNotFound(err) {
		require.NoError(t, err)
	}
	return err == nil
}

// AwaitGone waits until an object no longer exists.
func (n *Namespace) AwaitGone(name string, kind client.Object) {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) { assert.False(c, n.Has(c, name, kind), name) })
}

// AwaitEvent waits for an Event with a reason and some words in its message.
func (n *Namespace) AwaitEvent(reason, words string) {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) {
		var events corev1.EventList
		require.NoError(c, n.Client.List(n.Context(), &events, client.InNamespace(n.ID), client.MatchingFields{"reason": reason}))
		var messages strings.Builder
		for i := range events.Items {
			messages.WriteString(events.Items[i].Message + "\n")
		}
		assert.NotEmpty(c, events.Items, reason)
		assert.Contains(c, messages.String(), words)
	})
}
