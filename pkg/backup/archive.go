package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Archive takes and restores the backups in a store. Its sessions have to be the super user's, and to have room for LargestZnode.
type Archive struct{ Store Store }

// List returns the backups of the named ensemble, or with "" those of all, each one's oldest first.
func (a Archive) List(ctx context.Context, ensemble string) ([]File, error) {
	sizes, err := a.Store.Sizes(ctx, ensemble)
	return slices.DeleteFunc(backupsAmong(sizes), func(f File) bool { return ensemble != "" && f.series() != ensemble }), err
}

// Take saves a backup of the named ensemble and reads it back. Only then does it delete those beyond the newest keep.
func (a Archive) Take(ctx context.Context, super *zookeeper.Session, ensemble string, now time.Time, keep int) (string, error) {
	name, err := a.save(ctx, super, ensemble, now)
	if err != nil {
		return name, err
	}
	files, err := a.List(ctx, ensemble)
	if err == nil {
		err = a.remove(ctx, surplus(files, name, keep))
	}
	if err != nil {
		return name, fmt.Errorf("the backup is sound, but older ones cannot be deleted: %w", err)
	}
	return name, nil
}

func (a Archive) save(ctx context.Context, super *zookeeper.Session, ensemble string, now time.Time) (string, error) {
	name := nameAt(ensemble, now)
	if err := zkadmin.CheckSuper(ctx, super); err != nil {
		return name, err
	}
	if err := super.Sync(ctx); err != nil {
		return name, err
	}
	if err := a.Store.Write(ctx, name, func(w io.Writer) error {
		return encode(w, func(yield func(znode) error) error { return walk(ctx, super, "", []string{"/"}, yield) })
	}); err != nil {
		return name, err
	}
	err := a.read(ctx, name, func(znode) error { return nil })
	if errors.Is(err, ErrDamaged) {
		// A restore would take it for the newest.
		err = errors.Join(fmt.Errorf("%w, so check the storage", err), a.Store.Remove(ctx, name))
	}
	if err != nil {
		return name, fmt.Errorf("reading the new backup back: %w", err)
	}
	return name, nil
}

func (a Archive) remove(ctx context.Context, files []File) error {
	for _, file := range files {
		if err := a.Store.Remove(ctx, file.Name); err != nil {
			return err
		}
	}
	return nil
}

// Find returns the name of the backup that wanted means: a file, an ensemble's newest, or with "" the newest of the only ensemble.
func (a Archive) Find(ctx context.Context, wanted string) (string, error) {
	files, err := a.List(ctx, "")
	if err != nil {
		return "", err
	}
	name, err := choose(files, wanted)
	// A file may have been renamed or moved.
	if wanted != "" && errors.Is(err, errNoBackup) {
		if file, openErr := a.Store.Open(ctx, wanted); openErr == nil {
			return wanted, file.Close()
		}
	}
	return name, err
}

// Restored says what a backup held.
type Restored struct {
	Znodes int
	// Locked counts the znodes whose ACLs were saved without their passwords.
	Locked int
}

// Restore writes the znodes of a backup, once it has read the whole file and found it sound.
func (a Archive) Restore(ctx context.Context, super *zookeeper.Session, name string) (restored Restored, err error) {
	err = a.read(ctx, name, func(node znode) error {
		if restored.Znodes++; node.hasHiddenACL() {
			restored.Locked++
		}
		return nil
	})
	if err != nil {
		return restored, fmt.Errorf("%s: %w", name, err)
	}
	if err := zkadmin.CheckSuper(ctx, super); err != nil {
		return restored, err
	}
	load := &loader{session: super}
	if err := a.read(ctx, name, func(node znode) error { return load.add(ctx, node) }); err != nil {
		return restored, err
	}
	return restored, load.flush(ctx)
}

func (a Archive) read(ctx context.Context, name string, yield func(znode) error) error {
	file, err := a.Store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	return decode(file, yield)
}
