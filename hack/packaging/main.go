// Command packaging does the part of making the bundle, the catalog and the chart that their own tools leave
// undone. It runs at the top of the checkout.
//
//	packaging crds             trims what controller-gen generated
//	packaging bundle           completes what operator-sdk generated
//	packaging openshift DIR    turns the bundle in DIR into the one for OpenShift's catalogs
//	packaging catalog          writes the package and its channel, for the bundles that opm rendered
//	packaging chart VERSION    copies the CRDs and the roles from config/, and sets the version
//	packaging reference        writes the manual's API reference
package main

import (
	"bytes"
	"errors"
	"log"
	"os"

	"sigs.k8s.io/yaml"
)

const (
	packageName = "arcus-operator"
	iconFile    = "config/manifests/icon.svg"
	iconType    = "image/svg+xml"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("packaging: ", err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 1 && args[0] == "crds":
		return trimCRDs()
	case len(args) == 1 && args[0] == "bundle":
		return completeBundle()
	case len(args) == 2 && args[0] == "openshift":
		return yieldShortName(args[1])
	case len(args) == 1 && args[0] == "catalog":
		return writeCatalog()
	case len(args) == 2 && args[0] == "chart":
		return fillChart(args[1])
	case len(args) == 1 && args[0] == "reference":
		return writeReference()
	}
	return errors.New("usage: packaging crds | bundle | openshift DIR | catalog | chart VERSION | reference")
}

func readYAML(file string, into any) error {
	data, err := os.ReadFile(file) //nolint:gosec // The caller names the folder.
	if err != nil {
		return err
	}
	return yaml.Unmarshal(data, into)
}

func writeYAML(file string, documents ...any) error {
	texts := make([][]byte, len(documents))
	for i, document := range documents {
		var err error
		if texts[i], err = yaml.Marshal(document); err != nil {
			return err
		}
	}
	return writeFile(file, bytes.Join(texts, []byte("---\n")))
}

func editFile(file string, edit func(string) string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return writeFile(file, []byte(edit(string(data))))
}

func writeFile(file string, data []byte) error {
	return os.WriteFile(file, data, 0o644) //nolint:gosec // Images hold these files for any user to read.
}
