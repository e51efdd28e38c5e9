package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/durable"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const timeLayout = "20060102T150405Z"

var fileName = regexp.MustCompile(`^(.+)-\d{8}T\d{6}Z\.zkbackup$`)

// Folder holds the backups of one or more ensembles.
type Folder string

// Save writes a backup of the named ensemble and returns the file's name. The session has to be the super
// user's, to read past ACLs.
func (f Folder) Save(ctx context.Context, super *zookeeper.Session, name string, now time.Time) (string, error) {
	if err := super.Sync(ctx); err != nil {
		return "", err
	}
	file := fmt.Sprintf("%s-%s.zkbackup", name, now.UTC().Format(timeLayout))
	return file, durable.WriteFile(filepath.Join(string(f), file), func(w io.Writer) error {
		return encode(w, func(yield func(znode) error) error { return walk(ctx, super, "/", yield) })
	})
}

// Restore writes the znodes of a backup, once it has read the whole file and found it sound.
func (f Folder) Restore(ctx context.Context, super *zookeeper.Session, name string) error {
	file, err := os.OpenInRoot(string(f), name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := decode(file, func(znode) error { return nil }); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return decode(file, func(node znode) error { return put(ctx, super, node) })
}

// Prune deletes all but the newest backups of the named ensemble, and no other file.
func (f Folder) Prune(name string, keep int) error {
	backups, err := f.list()
	for _, file := range backups[name][:max(0, len(backups[name])-max(1, keep))] {
		err = errors.Join(err, os.Remove(filepath.Join(string(f), file)))
	}
	return err
}

// Newest returns the latest backup, if all in the folder are of one ensemble.
func (f Folder) Newest() (string, error) {
	backups, err := f.list()
	if err != nil {
		return "", err
	}
	var newest []string
	for files := range maps.Values(backups) {
		newest = append(newest, files[len(files)-1])
	}
	slices.Sort(newest)
	switch len(newest) {
	case 0:
		return "", errors.New("the volume holds no backup")
	case 1:
		return newest[0], nil
	}
	return "", fmt.Errorf("the volume holds backups of several ensembles: name one file, such as one of %q", newest)
}

// list returns the files of each ensemble, oldest first.
func (f Folder) list() (map[string][]string, error) {
	entries, err := os.ReadDir(string(f))
	backups := map[string][]string{}
	for _, entry := range entries {
		if match := fileName.FindStringSubmatch(entry.Name()); match != nil {
			backups[match[1]] = append(backups[match[1]], entry.Name())
		}
	}
	return backups, err
}
