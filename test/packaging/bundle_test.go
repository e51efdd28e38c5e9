//go:build integration

// Package packaging checks the bundle and the chart as they are committed.
package packaging

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/manifests"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const root = "../../"

func loadBundle(t *testing.T) *manifests.Bundle {
	bundle, err := manifests.GetBundleFromDir(root + "bundle")
	require.NoError(t, err)
	return bundle
}

func TestTheValidatorsHaveNothingToSay(t *testing.T) {
	output := rig.Run(t, "operator-sdk", "bundle", "validate", root+"bundle",
		"--select-optional", "suite=operatorframework", "--optional-values", "k8s-version=1.34")
	assert.Contains(t, output, "All validation tests have completed successfully")
	assert.Equal(t, 1, strings.Count(output, "\n"), output)
}

func TestRelatedImagesAreThoseThatRun(t *testing.T) {
	csv := loadBundle(t).CSV
	manager := csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
	builtIn, err := options.Parse(flag.NewFlagSet("", flag.ContinueOnError), nil, func(string) string { return "" })
	require.NoError(t, err)
	var related []string
	for _, image := range csv.Spec.RelatedImages {
		related = append(related, image.Image)
	}
	assert.ElementsMatch(t, []string{manager.Image, builtIn.MemcachedImage, builtIn.ZookeeperImage}, related)
	assert.True(t, strings.HasSuffix(manager.Image, ":v"+csv.Spec.Version.String()), manager.Image)

	deployment, err := os.ReadFile(root + "config/manager/manager.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(deployment), "image: "+manager.Image+"\n", "kubectl apply -k must install the same release")
}

func TestOnlyTheCheckOfMetricsCallersIsClusterWide(t *testing.T) {
	var resources []string
	for _, permission := range loadBundle(t).CSV.Spec.InstallStrategy.StrategySpec.ClusterPermissions {
		for _, rule := range permission.Rules {
			resources = append(resources, rule.Resources...)
		}
	}
	assert.ElementsMatch(t, []string{"tokenreviews", "subjectaccessreviews"}, resources)
}

func TestTheListingMeetsTheCatalogsCriteria(t *testing.T) {
	csv := loadBundle(t).CSV
	assert.LessOrEqual(t, len(csv.Annotations["description"]), 135)
	for feature := range strings.FieldsSeq("disconnected fips-compliant proxy-aware tls-profiles token-auth-aws token-auth-azure token-auth-gcp") {
		assert.Contains(t, []string{"true", "false"}, csv.Annotations["features.operators.openshift.io/"+feature], feature)
	}
	// OpenShift 4.17 is the first with Kubernetes 1.30.
	assert.Equal(t, "1.30.0", csv.Spec.MinKubeVersion)
	for file, words := range map[string]string{
		"bundle/metadata/annotations.yaml": "com.redhat.openshift.versions: v4.17\n",
		"bundle.Dockerfile":                "LABEL com.redhat.openshift.versions=v4.17\n",
		"charts/arcus-operator/Chart.yaml": `kubeVersion: ">=1.30.0-0"`,
		"docs/capabilities.md":             "**" + csv.Annotations["capabilities"] + "**",
	} {
		text, err := os.ReadFile(root + file)
		require.NoError(t, err)
		assert.Contains(t, string(text), words, file)
	}
}

func TestTheCRDsOutliveAnUninstallAndFitKubectlApply(t *testing.T) {
	crds := loadBundle(t).V1CRDs
	require.Len(t, crds, 2)
	for _, crd := range crds {
		assert.Equal(t, "keep", crd.Annotations["helm.sh/resource-policy"])
		text, err := json.Marshal(crd)
		require.NoError(t, err)
		assert.Less(t, len(text), validation.TotalAnnotationSizeLimitB, "kubectl apply keeps a copy in an annotation")
	}
}

func TestTheSubmissionHoldsTheBundle(t *testing.T) {
	folder, forOpenShift, version := t.TempDir(), t.TempDir(), loadBundle(t).CSV.Spec.Version.String()
	rig.Run(t, "make", "-C", root, "--old-file", "bundle", "operatorhub", "SUBMISSION="+folder, "OPENSHIFT_SUBMISSION="+forOpenShift)
	submitted, err := manifests.GetBundleFromDir(filepath.Join(folder, version))
	require.NoError(t, err)
	assert.Equal(t, loadBundle(t).CSV, submitted.CSV)
	assert.FileExists(t, filepath.Join(folder, "ci.yaml"))

	flavour, err := manifests.GetBundleFromDir(filepath.Join(forOpenShift, version))
	require.NoError(t, err)
	names := &submitted.V1CRDs[0].Spec.Names
	require.Equal(t, []string{"amc", "mc"}, names.ShortNames)
	names.ShortNames = []string{"amc"}
	assert.Equal(t, submitted.V1CRDs, flavour.V1CRDs, "only the short name of MachineConfig is left out")
	assert.Equal(t, submitted.CSV, flavour.CSV)

	dockerfile, err := os.ReadFile(filepath.Join(folder, version, "bundle.Dockerfile"))
	require.NoError(t, err)
	copies := slices.DeleteFunc(strings.Split(string(dockerfile), "\n"), func(line string) bool { return !strings.HasPrefix(line, "COPY ") })
	require.Len(t, copies, 3)
	for _, line := range copies {
		assert.DirExists(t, filepath.Join(folder, version, strings.Fields(line)[1]))
	}
}
