package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

const timeLayout = "20060102T150405Z"

var fileName = regexp.MustCompile(`^(.+)-(\d{8}T\d{6}Z)\.zkbackup$`)

// Store is a place for backups. Its errors name their cure where there is one.
type Store interface {
	// Write makes a file appear only once fill has succeeded.
	Write(ctx context.Context, name string, fill func(io.Writer) error) error
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// Sizes lists the files whose names start with prefix.
	Sizes(ctx context.Context, prefix string) (map[string]int64, error)
	// Remove takes a missing file for no error.
	Remove(ctx context.Context, name string) error
}

// File is a backup in a store. The kubectl plugin reads its JSON form from the log of a job.
type File struct {
	// Place is "claim" or "s3".
	Place string    `json:"place"`
	Name  string    `json:"name"`
	Time  time.Time `json:"time"`
	Bytes int64     `json:"bytes"`
}

// series is what the names of one ensemble's backups have in common.
func (f File) series() string { return fileName.ReplaceAllString(f.Name, "$1") }

func nameAt(series string, now time.Time) string {
	return fmt.Sprintf("%s-%s.zkbackup", series, now.UTC().Format(timeLayout))
}

// backupsAmong passes over every other file, and returns each ensemble's oldest first.
func backupsAmong(sizes map[string]int64) (files []File) {
	for name, size := range sizes {
		if match := fileName.FindStringSubmatch(name); match != nil {
			if taken, err := time.Parse(timeLayout, match[2]); err == nil {
				files = append(files, File{Name: name, Time: taken, Bytes: size})
			}
		}
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(cmp.Compare(a.series(), b.series()), a.Time.Compare(b.Time)) })
	return files
}

// surplus returns what may go once a backup has been checked. Files that claim to be newer count for nothing: nobody has checked them.
func surplus(files []File, checked string, keep int) []File {
	older := files[:slices.IndexFunc(files, func(f File) bool { return f.Name == checked })+1]
	return older[:max(0, len(older)-max(1, keep))]
}

// choose takes a file's name or an ensemble's, with or without the folder, or "" for any ensemble.
func choose(files []File, wanted string) (string, error) {
	wanted = strings.Trim(wanted, "/ \t\r\n")
	newest := func(matches func(File) bool) (names []string) {
		var series string
		for _, file := range slices.Backward(files) {
			if file.series() != series && matches(file) {
				names, series = append(names, file.Name), file.series()
			}
		}
		return names[:min(len(names), 5)]
	}
	found := newest(func(f File) bool {
		return slices.Contains([]string{"", f.Name, path.Base(f.Name), f.series(), path.Base(f.series())}, wanted)
	})
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return "", fmt.Errorf("there are backups of several ensembles: name one file, such as one of %q", found)
	case len(files) == 0:
		return "", errNoBackup
	}
	return "", fmt.Errorf("%w called %q: name one that exists, such as one of %q", errNoBackup, wanted, newest(func(File) bool { return true }))
}

var errNoBackup = errors.New("there is no backup")
