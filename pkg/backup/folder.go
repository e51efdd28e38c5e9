package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/durable"
	"github.com/arcus-operator/arcus-operator/pkg/internal/diskfault"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// No backup takes this long to write.
const abandonedAfter = 24 * time.Hour

// Folder is a Store that holds the backups of one or more ensembles.
type Folder string

// Write implements Store.
func (f Folder) Write(_ context.Context, name string, fill func(io.Writer) error) error {
	if err := durable.RemoveUnfinished(string(f), time.Now().Add(-abandonedAfter)); err != nil {
		return explain(err)
	}
	return explain(durable.WriteFile(filepath.Join(string(f), name), fill))
}

// Open implements Store.
func (f Folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	file, err := os.OpenInRoot(string(f), name)
	if err != nil {
		return nil, explain(err)
	}
	return file, nil
}

// Sizes implements Store.
func (f Folder) Sizes(_ context.Context, prefix string) (map[string]int64, error) {
	entries, err := os.ReadDir(string(f))
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) { // Another job may have just deleted it.
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, explain(err)
}

// Remove implements Store.
func (f Folder) Remove(_ context.Context, name string) error {
	if err := os.Remove(filepath.Join(string(f), name)); !errors.Is(err, fs.ErrNotExist) {
		return explain(err)
	}
	return nil
}

// explain leaves out the file's name, which differs from one try to the next.
func explain(err error) error {
	if fault := diskfault.Of(err); fault != nil {
		return fmt.Errorf("the volume for backups %s", fault.Explain("give its claim more room"))
	}
	return err
}

// Save writes a backup of the named ensemble, checks it and returns the file's name.
func (f Folder) Save(ctx context.Context, super *zookeeper.Session, name string, now time.Time) (string, error) {
	return Archive{f}.save(ctx, super, name, now)
}

// Restore is that of an Archive.
func (f Folder) Restore(ctx context.Context, super *zookeeper.Session, name string) error {
	_, err := Archive{f}.Restore(ctx, super, name)
	return err
}

// Prune deletes all but the newest backups of the named ensemble, and no other file.
func (f Folder) Prune(name string, keep int) error {
	files, err := Archive{f}.List(context.Background(), name)
	if err != nil || len(files) == 0 {
		return err
	}
	return Archive{f}.remove(context.Background(), surplus(files, files[len(files)-1].Name, keep))
}

// Newest returns the latest backup, if all in the folder are of one ensemble.
func (f Folder) Newest() (string, error) { return Archive{f}.Find(context.Background(), "") }
