//go:build compat

package compat

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The bundle, the chart and install.yaml are generated from these.
const crdFolder = "config/crd/bases"

type (
	definition = apiextensionsv1.CustomResourceDefinition
	crdVersion = apiextensionsv1.CustomResourceDefinitionVersion
)

// eachServedVersion calls visit with a name such as "ArcusMemcached v1".
func eachServedVersion(t *testing.T, tr *tree, visit func(string, *definition, *crdVersion)) {
	for _, path := range tr.files(t, crdFolder+"/*.yaml") {
		crd := readYAML[*definition](t, path)
		for _, version := range crd.Spec.Versions {
			if version.Served {
				visit(crd.Spec.Names.Kind+" "+version.Name, crd, &version)
			}
		}
	}
}

// crdNames are what kubectl and autoscalers know a kind by.
func crdNames(t *testing.T, tr *tree) offers {
	found := offers{}
	eachServedVersion(t, tr, func(kind string, crd *definition, version *crdVersion) {
		names := crd.Spec.Names
		found[kind], found[kind+": singular"] = crd.Name+" "+string(crd.Spec.Scope), names.Singular
		for _, name := range names.ShortNames {
			found[kind+": short name "+name] = ""
		}
		for _, name := range names.Categories {
			found[kind+": category "+name] = ""
		}
		for _, column := range version.AdditionalPrinterColumns {
			found[kind+": column "+column.Name] = column.Type + " " + column.JSONPath
		}
		if version.Subresources == nil {
			return
		}
		subresources, err := runtime.DefaultUnstructuredConverter.ToUnstructured(version.Subresources)
		require.NoError(t, err)
		for name, settings := range subresources {
			text, err := json.Marshal(settings)
			require.NoError(t, err)
			found[kind+": subresource "+name] = string(text)
		}
	})
	return found
}

func crdSchemas(t *testing.T, tr *tree) map[string]schema {
	schemas := map[string]schema{}
	eachServedVersion(t, tr, func(kind string, _ *definition, version *crdVersion) {
		var parsed schema
		text, err := json.Marshal(version.Schema.OpenAPIV3Schema)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &parsed))
		schemas[kind] = parsed
	})
	return schemas
}

func crdFields(t *testing.T, earlier, later *tree) (breaks []string) {
	before, after := crdSchemas(t, earlier), crdSchemas(t, later)
	for _, kind := range slices.Sorted(maps.Keys(before)) {
		breaks = append(breaks, compareSchemas(kind+" ", before[kind], after[kind])...)
	}
	return breaks
}
