package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"
)

const chartDir = "charts/" + packageName

var versionLine = regexp.MustCompile(`(?m)^(version|appVersion): .*$`)

func fillChart(version string) error {
	generated := chartDir + "/generated"
	if err := errors.Join(os.RemoveAll(generated), os.CopyFS(generated+"/crds", os.DirFS("config/crd/bases"))); err != nil {
		return err
	}
	roles, err := rolesOfConfig()
	if err != nil {
		return err
	}
	return errors.Join(writeYAML(generated+"/roles.yaml", roles),
		editFile(chartDir+"/Chart.yaml", func(text string) string { return versionLine.ReplaceAllString(text, "$1: "+version) }))
}

type role struct {
	Labels map[string]string   `json:"labels,omitempty"`
	Rules  []rbacv1.PolicyRule `json:"rules"`
}

// rolesOfConfig returns each Role and ClusterRole by name.
func rolesOfConfig() (map[string]role, error) {
	files, err := filepath.Glob("config/rbac/*.yaml")
	roles := map[string]role{}
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr)
		for document := range strings.SplitSeq(string(text), "---\n") {
			var object rbacv1.ClusterRole
			if err = errors.Join(err, yaml.Unmarshal([]byte(document), &object)); len(object.Rules) > 0 {
				roles[object.Name] = role{object.Labels, object.Rules}
			}
		}
	}
	return roles, err
}
