package main

import (
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheChannelFollowsVersionsAndNotFileNames(t *testing.T) {
	entries, err := channelOf([]string{"c/v0.10.0.yaml", "c/v0.9.1.yaml"})
	require.NoError(t, err)
	assert.Equal(t, []channelEntry{
		{Name: "arcus-operator.v0.9.1"},
		{Name: "arcus-operator.v0.10.0", Replaces: "arcus-operator.v0.9.1", SkipRange: "<0.10.0"},
	}, entries)

	_, err = channelOf([]string{"c/v1.yaml"})
	assert.ErrorContains(t, err, "c/v1.yaml is not named vX.Y.Z.yaml")
}

func TestDisconnectedIsClaimedOnlyWithDigestsThroughout(t *testing.T) {
	for server, claim := range map[string]string{"arcus:1": "false", "arcus@sha256:1": "true"} {
		var csv v1alpha1.ClusterServiceVersion
		require.NoError(t, readYAML("../../"+csvFile, &csv))
		csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0].Image = "operator@sha256:2"
		csv.Spec.RelatedImages = []v1alpha1.RelatedImage{
			{Name: "server", Image: server}, {Name: "manager", Image: "operator@sha256:2"}, {Name: "again", Image: server},
		}
		declareImages(&csv)
		assert.Equal(t, claim, csv.Annotations["features.operators.openshift.io/disconnected"])
		assert.Equal(t, []v1alpha1.RelatedImage{{Name: "arcus-operator", Image: "operator@sha256:2"}, {Name: "server", Image: server}}, csv.Spec.RelatedImages)
	}
}
