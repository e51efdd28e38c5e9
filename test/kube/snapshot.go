package kube

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

var snapshotKinds = map[string][]string{
	"jam2in.com/v1": {"ArcusMemcached", "ArcusZookeeper"}, "v1": {"Service", "Secret", "PersistentVolumeClaim"}, "apps/v1": {"StatefulSet"},
	"batch/v1": {"CronJob"}, "policy/v1": {"PodDisruptionBudget"}, "networking.k8s.io/v1": {"NetworkPolicy"},
}

// accidental matches what differs between any two runs: times, counters, addresses, and whatever depends on a password.
var accidental = regexp.MustCompile(`(?m)^ *(?:- )?(\S*(Time|Timestamp|eneration|uid|resourceVersion|-hash|/applied|last-applied-configuration)|` +
	`clusterIP|volumeName|leader|role|password|digest|ARCUS_ADDRESS): .*\n`)

// Snapshot renders the namespace's objects but its pods, so that two runs that end alike give the same text.
func (n *Namespace) Snapshot(t require.TestingT) string {
	objects := map[string]any{}
	for version, kinds := range snapshotKinds {
		for _, kind := range kinds {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": version, "kind": kind + "List"}}
			require.NoError(t, n.Client.List(context.Background(), list, client.InNamespace(n.ID)))
			for _, object := range list.Items {
				object.SetManagedFields(nil)
				unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
				unstructured.RemoveNestedField(object.Object, "data", resources.MirrorKeyField)
				if version != "jam2in.com/v1" {
					delete(object.Object, "status")
				}
				// The order of conditions is that of their first appearance.
				if conditions, has, _ := unstructured.NestedSlice(object.Object, "status", "conditions"); has {
					byType := map[string]any{}
					for _, condition := range conditions {
						fields, _ := condition.(map[string]any)
						byType[fmt.Sprint(fields["type"])] = fields
					}
					require.NoError(t, unstructured.SetNestedMap(object.Object, byType, "status", "conditions"))
				}
				objects[kind+" "+object.GetName()] = object.Object
			}
		}
	}
	text, err := yaml.Marshal(objects)
	require.NoError(t, err)
	return strings.ReplaceAll(accidental.ReplaceAllString(string(text), ""), n.ID, "NAMESPACE")
}
