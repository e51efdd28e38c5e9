//go:build compat

package compat

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	catalogFolder = "catalog/arcus-operator"
	chartFolder   = "charts/arcus-operator"
	valuesFile    = chartFolder + "/values.yaml"
	schemaFile    = chartFolder + "/values.schema.json"
)

// A template names a value as a field, or in quotes as an argument.
var valueInTemplate = regexp.MustCompile(`(?:\.Values\.|")(\w+)`)

// chartValues checks that the chart still admits every value, has a template that reads it, and renders with the earlier values.yaml.
func chartValues(t *testing.T, earlier, later *tree) []string {
	breaks := compareSchemas("values", readYAML[schema](t, earlier.path(schemaFile)), readYAML[schema](t, later.path(schemaFile)))
	breaks = append(breaks, keeps(valuesInTemplates)(t, earlier, later)...)
	if output, err := rig.Try("helm", "template", later.path(chartFolder), "--values", earlier.path(valuesFile)); err != nil {
		t.Log(output)
		breaks = append(breaks, "the chart does not render with the released values.yaml")
	}
	return breaks
}

func valuesInTemplates(t *testing.T, tr *tree) offers {
	found, values := offers{}, readYAML[map[string]any](t, tr.path(valuesFile))
	for _, path := range tr.files(t, chartFolder+"/templates/*") {
		for _, mention := range valueInTemplate.FindAllStringSubmatch(string(read(t, path)), -1) {
			if _, isValue := values[mention[1]]; isValue {
				found["the use of values."+mention[1]] = ""
			}
		}
	}
	return found
}

// catalogBundles finds a tree that was packaged under a released version, to which OLM would never upgrade.
func catalogBundles(t *testing.T, earlier, later *tree) (breaks []string) {
	for _, path := range earlier.files(t, catalogFolder+"/v*.yaml") {
		name := filepath.Join(catalogFolder, filepath.Base(path))
		if now, err := os.ReadFile(later.path(name)); err != nil || !bytes.Equal(now, read(t, path)) {
			breaks = append(breaks, name+" is not as it was released: restore it, and raise VERSION")
		}
	}
	return breaks
}
