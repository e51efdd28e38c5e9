package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const referenceHead = `# API reference

This page is generated from the CRDs by ` + "`make reference`. The API is `jam2in.com/v1`" + `. Fields of Kubernetes's own types are not spelled out.
`

// describedDefault ends the description of a field whose default the operator applies, and not the schema.
var describedDefault = regexp.MustCompile(`\sThe default is (\d\w*|[A-Z]\w+|\w+\.\w+)\.$`)

func writeReference() error {
	files, err := filepath.Glob(crdFiles)
	if err != nil {
		return err
	}
	var page strings.Builder
	page.WriteString(referenceHead)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(text, &crd); err != nil {
			return err
		}
		for _, part := range []string{"spec", "status"} {
			fmt.Fprintf(&page, "\n## %s: %s\n\n| field | type | default | meaning |\n|---|---|---|---|\n", crd.Spec.Names.Kind, part)
			describeFields(&page, "", new(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[part]))
		}
	}
	return os.WriteFile("docs/api.md", []byte(page.String()), 0o644) //nolint:gosec // It is a page of the manual.
}

func describeFields(page *strings.Builder, prefix string, object *apiextensionsv1.JSONSchemaProps) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field, fallback := new(object.Properties[name]), ""
		switch described := describedDefault.FindStringSubmatch(field.Description); {
		case slices.Contains(object.Required, name):
			fallback = "required"
		case described != nil:
			fallback, field.Description = "`"+described[1]+"`", strings.TrimSuffix(field.Description, described[0])
		case field.Default != nil && field.Type != "object":
			fallback = "`" + strings.Trim(string(field.Default.Raw), `"`) + "`"
		}
		meaning := strings.NewReplacer("\n", " ", "|", `\|`, "<", "&lt;").Replace(field.Description)
		fmt.Fprintf(page, "| `%s%s` | %s | %s | %s |\n", prefix, name, typeOf(field), fallback, meaning)
		switch {
		case slices.Contains(kubernetesFields, name), strings.HasSuffix(prefix+name, ".pod"): // Those are like pod.
		case field.Items != nil:
			describeFields(page, prefix+name+"[].", field.Items.Schema)
		default:
			describeFields(page, prefix+name+".", field)
		}
	}
}

func typeOf(field *apiextensionsv1.JSONSchemaProps) string {
	switch {
	case field.Enum != nil:
		values := make([]string, len(field.Enum))
		for i, value := range field.Enum {
			values[i] = "`" + strings.Trim(string(value.Raw), `"`) + "`"
		}
		return strings.Join(values, ", ")
	case field.XIntOrString:
		return "quantity"
	case field.Items != nil:
		return "list of " + typeOf(field.Items.Schema) + "s"
	case field.AdditionalProperties != nil:
		return "map"
	case field.Minimum != nil && field.Maximum != nil:
		return fmt.Sprintf("%.0f to %.0f", *field.Minimum, *field.Maximum)
	case field.Minimum != nil:
		return fmt.Sprintf("%.0f or more", *field.Minimum)
	}
	return field.Type
}
