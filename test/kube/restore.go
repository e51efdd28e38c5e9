package kube

import (
	"encoding/json"
	"slices"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Export returns the objects of some kinds as Velero would create them again: in the order of the kinds, and without
// status, identity, owners, a pod's node or a Service's address.
func (n *Namespace) Export(kinds string) []unstructured.Unstructured {
	var list unstructured.UnstructuredList
	require.NoError(n, json.Unmarshal([]byte(n.Kubectl("get", kinds, "--output", "json")), &list))
	for _, object := range list.Items {
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
		unstructured.RemoveNestedField(object.Object, "status")
		unstructured.RemoveNestedField(object.Object, "spec", "nodeName")
		if addresses, _, _ := unstructured.NestedStringSlice(object.Object, "spec", "clusterIPs"); !slices.Contains(addresses, "None") {
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
			unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
		}
	}
	return list.Items
}

// Restore creates exported objects. Like Velero, it leaves alone those that exist.
func (n *Namespace) Restore(objects []unstructured.Unstructured) {
	for i := range objects {
		require.NoError(n, client.IgnoreAlreadyExists(n.Client.Create(n.Context(), objects[i].DeepCopy())))
	}
}
