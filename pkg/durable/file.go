// Package durable writes files that a crash leaves either whole or as they were.
package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const unfinishedFiles = ".partial-*"

// WriteFile makes the file, and its folder, appear only once fill has succeeded and the data is on disk.
// The group has access, because the next pod on a volume may run under another UID.
//
//nolint:gosec // See above.
func WriteFile(name string, fill func(io.Writer) error) error {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o770); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, unfinishedFiles)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Chmod(0o660), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), name); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = folder.Sync() // Some network file systems cannot.
	return folder.Close()
}

// RemoveUnfinished deletes what calls of WriteFile that were cut off before some time have left in a folder.
func RemoveUnfinished(dir string, before time.Time) (err error) {
	names, _ := fs.Glob(os.DirFS(dir), unfinishedFiles) // The pattern is a constant.
	for _, name := range names {
		if info, statErr := os.Stat(filepath.Join(dir, name)); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
