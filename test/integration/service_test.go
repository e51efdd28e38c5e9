//go:build integration

package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

func TestAServiceOfAnotherTypeIsRepairedInPlace(t *testing.T) {
	t.Parallel()
	const (
		nodePort     = `{"spec":{"type":"NodePort","externalTrafficPolicy":"Local"}}`
		externalName = `{"spec":{"type":"ExternalName","externalName":"elsewhere.test"}}`
		loadBalancer = `{"metadata":{"annotations":{"service.beta.kubernetes.io/load-balancer-source-ranges":"10.0.0.0/8"}},
			"spec":{"type":"LoadBalancer","externalTrafficPolicy":"Local","loadBalancerClass":"a.test/b","loadBalancerSourceRanges":["10.0.0.0/8"]}}`
	)
	namespace := kube.NewNamespace(t, admin)
	applier := apply.Applier{Client: admin, Fresh: admin, Owner: namespace.Ensemble("zk").Create(func(*arcusv1.ArcusZookeeper) {}).Get(t)}
	build := resources.Zookeeper{Workload: resources.ZookeeperWorkload("zk", namespace.ID)}
	for _, test := range []struct {
		service      func() *corev1.Service
		edit         string
		keepsAddress bool
	}{
		{build.ClientService, nodePort, true},
		{build.ClientService, loadBalancer, true},
		{build.ClientService, externalName, false},
		{build.PeerService, externalName, true},
	} {
		before, after := test.service(), test.service()
		require.NoError(t, applier.Apply(t.Context(), before))
		namespace.Kubectl("patch", "service", before.Name, "--type=merge", "--patch", test.edit)
		require.NoError(t, applier.Apply(t.Context(), after), test.edit)

		assert.Equal(t, before.UID, after.UID)
		if !test.keepsAddress {
			before.Spec.ClusterIP, before.Spec.ClusterIPs = after.Spec.ClusterIP, after.Spec.ClusterIPs
		}
		assert.Equal(t, before.Spec, after.Spec, test.edit)
	}
}
