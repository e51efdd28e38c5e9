package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

func authenticated(w *world) { w.spec.Auth = &arcusv1.Auth{Enabled: true} }

// store carries out the plan's step for the keyring.
func (w *world) store() *world {
	if secret := Next(w.observe()).Credentials.Secret; secret != nil {
		secret.OwnerReferences = []metav1.OwnerReference{{UID: w.cache.UID, Controller: new(true)}}
		w.secrets.Keyring = secret
	}
	return w
}

// equip replaces the pods, has their agents follow the keyring, and publishes the binding.
func (w *world) equip() *world {
	w.fleet.Set = w.owned(w.checkSpec().StatefulSet(*w.spec.Replicas))
	for ordinal := range *w.spec.Replicas {
		w.addPod(ordinal)
	}
	spec := w.store().checkSpec()
	for _, pod := range w.fleet.Pods {
		pod.Agent.Auth = agentapi.AuthStatus{Seen: spec.Keyring.Revision, Applied: spec.Keyring.Revision, Required: spec.Keyring.Required}
	}
	w.ensemble.ACLs, w.secrets.Published = &registry.ACLs{}, []corev1.Secret{*spec.binding()}
	return w
}

func protected() *world { return settled().apply(authenticated).store().equip() }

func (w *world) conditions() []metav1.Condition {
	report := Describe(w.observe(), Result{}, Scaling{}, nil)
	report.Summary.Write(&report.Status.ClusterStatus, 1)
	return report.Status.Conditions
}

func TestNoPodIsMadeBeforeItsCredentialsAndANewCacheIsClosedFromTheStart(t *testing.T) {
	w := settled().apply(authenticated)
	w.removePod(0)
	w.removePod(1)
	w.fleet.Set = nil
	assert.Nil(t, Next(w.observe()).Changes)

	next := Next(w.store().observe())
	assert.True(t, givesCredentials(next.Changes.Sizing.Set.Object))
	assert.True(t, w.checkSpec().Keyring.Required)
	assert.Equal(t, "app", string(next.Changes.Binding.Data["username"]))
	assert.Nil(t, next.Credentials.Secret)
}

func TestARunningCacheTakesTheOfferedServerAndClosesOnlyWhenAllPodsHaveCredentials(t *testing.T) {
	w := settled()
	w.offered.Server = "arcus:2"
	assert.Equal(t, "arcus:1", w.checkSpec().Image())
	require.NotNil(t, Next(w.apply(authenticated).store().observe()).Changes.Restart)
	assert.Equal(t, "arcus:2", w.checkSpec().Image())

	w.fleet.Set = w.owned(w.checkSpec().StatefulSet(2))
	w.addPod(1)
	assert.False(t, w.store().checkSpec().Keyring.Required)
	assert.True(t, w.equip().checkSpec().Keyring.Required)
	assert.Equal(t, "arcus:2", w.checkSpec().Image())
	assert.Nil(t, Next(w.observe()).Changes.Restart)
}

func TestProtectionIsClaimedOnlyWhileNothingIsKnownAgainstIt(t *testing.T) {
	lingering := agentapi.Lingering{Connections: 1, Since: now, Client: "10.1.1.1"}
	for name, c := range map[string]struct {
		change
		active, ready string
	}{
		"settled":                  {func(*world) {}, "AsExpected", "AsExpected"},
		"anonymous clients":        {func(w *world) { w.spec.Auth.AllowAnonymous = true; w.equip() }, "AnonymousAllowed", "AsExpected"},
		"a server that is open":    {func(w *world) { w.fleet.Pods[0].Agent.Auth = agentapi.AuthStatus{Applied: "old"} }, "UpdatingUsers", "UpdatingUsers"},
		"an agent that never said": {func(w *world) { w.fleet.Pods[0].Agent = nil }, "UpdatingUsers", "UpdatingUsers"},
		"an open znode":            {func(w *world) { w.ensemble.ACLs = &registry.ACLs{Wrong: []string{"/a"}, Exposed: "/a"} }, "RingExposed", "UpdatingUsers"},
		"a list of others":         {func(w *world) { w.ensemble.ACLs.Foreign = "/a" }, "RingExposed", "RingExposed"},
		"a node of others":         {func(w *world) { w.ensemble.Ring = append(w.ensemble.Ring, "10.9.9.9:11211-other") }, "RingExposed", "RingExposed"},
		"a list that hides it":     {func(w *world) { w.ensemble.Shadow = &Shadow{} }, "HiddenFromClients", "HiddenFromClients"},
		"a connection from before": {func(w *world) {
			w.fleet.Pods[1].Agent.Auth.Lingering = lingering
			w.fleet.Pods[1].Agent.Auth.Lingering.Anonymous = true
		}, "Revoking", "Revoking"},
		"a server without SASL": {func(w *world) {
			w.leaveRing(1)
			w.fleet.Pods[1].Agent.Auth.NoSASL = true
		}, "NoSASL", "NoSASL"},
	} {
		conditions := protected().apply(c.change).conditions()
		active := meta.FindStatusCondition(conditions, arcusv1.ConditionAuthActive)
		assert.Equal(t, c.active, active.Reason, name)
		assert.Equal(t, name == "settled", active.Status == metav1.ConditionTrue, name)
		assert.Equal(t, c.ready, meta.FindStatusCondition(conditions, arcusv1.ConditionReady).Reason, name)
	}
}

func TestAPodIsRestartedForItsConnectionsOnlyOnceTheirTimeIsUp(t *testing.T) {
	w := protected()
	w.fleet.Pods[0].Agent.Auth.Lingering = agentapi.Lingering{Connections: 1, Since: now.Add(-599 * time.Second)}
	assert.Nil(t, Next(w.observe()).Changes.Restart)
	w.spec.Auth.RevocationSeconds = new(int32(599))
	assert.Equal(t, &Restart{Ordinal: 0}, Next(w.observe()).Changes.Restart)
}

func TestUsersAreRemovedWhileAllElseIsHeld(t *testing.T) {
	w := protected()
	w.spec.Auth.Users = []arcusv1.User{{Name: "reports"}}
	require.NotNil(t, w.store().checkSpec().Keyring.Account("reports"))
	w.spec.Auth.Users = nil
	assert.Nil(t, w.apply(refused).store().checkSpec().Keyring.Account("reports"))
}
