//go:build compat

package compat

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/internal/manual"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// manifests offers those of the earlier tree's samples and docs to real API servers, one with each tree's CRDs.
func manifests(t *testing.T, earlier, later *tree) (breaks []string) {
	before, after := serveCRDs(t, earlier), serveCRDs(t, later)
	create := func(server client.Client, resource *unstructured.Unstructured) error {
		return server.Create(t.Context(), resource.DeepCopy(), client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	}
	var accepted int
	for _, snippet := range manual.Snippets(t, earlier.dir) {
		for _, resource := range resourcesIn(t, snippet) {
			if err := create(before, resource); err != nil {
				require.False(t, snippet.IsManifest(), "%s: %v", snippet.File, err)
				continue
			}
			accepted++
			if err := create(after, resource); err != nil {
				breaks = append(breaks, fmt.Sprintf("%s: %v", snippet.File, err))
			}
		}
	}
	require.Greater(t, accepted, 20)
	return breaks
}

// resourcesIn returns those of the operator's kinds. A page that shows only a spec does not say whose, so that gives one of each.
func resourcesIn(t *testing.T, snippet manual.Snippet) (resources []*unstructured.Unstructured) {
	for _, object := range objectsIn(t, snippet) {
		object.SetNamespace(metav1.NamespaceDefault)
		if object.GroupVersionKind().Group == arcusv1.GroupVersion.Group {
			resources = append(resources, object)
		}
		if object.GetKind() == "" && object.Object["spec"] != nil {
			for _, kind := range []string{arcusv1.MemcachedKind, arcusv1.ZookeeperKind} {
				object.SetGroupVersionKind(arcusv1.GroupVersion.WithKind(kind))
				object.SetName("test")
				resources = append(resources, object.DeepCopy())
			}
		}
	}
	return resources
}

func objectsIn(t *testing.T, snippet manual.Snippet) (objects []*unstructured.Unstructured) {
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(snippet.Text))
	for {
		object := &unstructured.Unstructured{}
		err := documents.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err, snippet.File)
		objects = append(objects, object)
	}
}

func serveCRDs(t *testing.T, tr *tree) client.Client {
	log.SetLogger(logr.Discard())
	lookUp := func(program string) string {
		path, err := exec.LookPath(program)
		require.NoError(t, err, "make compat installs it")
		return path
	}
	environment := &envtest.Environment{
		CRDDirectoryPaths: []string{tr.path(crdFolder)}, ErrorIfCRDPathMissing: true, UseExistingCluster: new(false),
		CRDInstallOptions: envtest.CRDInstallOptions{MaxTime: rig.Patience}, ControlPlaneStartTimeout: rig.Patience, ControlPlaneStopTimeout: rig.Patience,
		ControlPlane: envtest.ControlPlane{Etcd: &envtest.Etcd{Path: lookUp("etcd")}, APIServer: &envtest.APIServer{Path: lookUp("kube-apiserver")}},
	}
	t.Cleanup(func() { assert.NoError(t, environment.Stop()) })
	config, err := environment.Start()
	require.NoError(t, err)
	server, err := client.New(config, client.Options{})
	require.NoError(t, err)
	return server
}
