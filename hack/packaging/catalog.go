package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/blang/semver/v4"
)

const (
	catalogDir  = "catalog/" + packageName
	channelName = "stable"
)

type channelEntry struct {
	Name      string `json:"name"`
	Replaces  string `json:"replaces,omitempty"`
	SkipRange string `json:"skipRange,omitempty"`
}

func writeCatalog() error {
	icon, err := os.ReadFile(iconFile)
	files, globErr := filepath.Glob(catalogDir + "/v*.yaml")
	if err = errors.Join(err, globErr); err != nil {
		return err
	}
	entries, err := channelOf(files)
	if err != nil {
		return err
	}
	return writeYAML(catalogDir+"/package.yaml",
		map[string]any{
			"schema": "olm.package", "name": packageName, "defaultChannel": channelName,
			"icon": map[string]any{"base64data": icon, "mediatype": iconType},
		},
		map[string]any{"schema": "olm.channel", "package": packageName, "name": channelName, "entries": entries})
}

// channelOf lets each version replace the one before it, and be reached from any older one in a single step.
func channelOf(files []string) ([]channelEntry, error) {
	versions := make([]semver.Version, len(files))
	for i, file := range files {
		var err error
		if versions[i], err = semver.Parse(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "v"), ".yaml")); err != nil {
			return nil, fmt.Errorf("%s is not named vX.Y.Z.yaml: %w", file, err)
		}
	}
	semver.Sort(versions)
	entries := make([]channelEntry, len(versions))
	for i, version := range versions {
		entries[i].Name = fmt.Sprintf("%s.v%s", packageName, version)
		if i > 0 {
			entries[i].Replaces, entries[i].SkipRange = entries[i-1].Name, "<"+version.String()
		}
	}
	return entries, nil
}
