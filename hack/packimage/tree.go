package main

import (
	"archive/tar"
	"bytes"
	"context"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tree is an image's files by their absolute names.
type tree map[string]file

type file struct {
	header tar.Header
	data   []byte
}

var loadedLibrary = regexp.MustCompile(`(?m)(/\S+) \(0x[0-9a-f]+\)$`)

// add copies a file or folder, following links.
func (t tree) add(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		entries, err := os.ReadDir(source)
		for _, entry := range entries {
			if err := t.add(path.Join(source, entry.Name()), path.Join(target, entry.Name())); err != nil {
				return err
			}
		}
		return err
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	t[target] = file{tar.Header{Typeflag: tar.TypeReg, Mode: 0o755, Size: int64(len(data))}, data}
	if !bytes.HasPrefix(data, []byte("\x7fELF")) {
		return nil
	}
	libraries, _ := exec.CommandContext(context.Background(), "ldd", source).Output() // It fails on a static program.
	for _, match := range loadedLibrary.FindAllStringSubmatch(string(libraries), -1) {
		if library := path.Clean(match[1]); t[library].data == nil {
			if err := t.add(library, library); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t tree) addLink(name, target string) error {
	t[name] = file{header: tar.Header{Typeflag: tar.TypeSymlink, Linkname: target, Mode: 0o777}}
	return nil
}

func (t tree) addOwnedFolder(name, owner string) error {
	uid, err := strconv.Atoi(owner)
	t[name] = file{header: tar.Header{Typeflag: tar.TypeDir, Mode: 0o755, Uid: uid, Gid: uid}}
	return err
}

func (t tree) addBusybox() error {
	busybox, err := exec.LookPath("busybox")
	if err != nil {
		return err
	}
	commands, err := exec.CommandContext(context.Background(), busybox, "--list").Output()
	if err != nil {
		return err
	}
	for command := range strings.FieldsSeq(string(commands)) {
		_ = t.addLink("/bin/"+command, "busybox")
	}
	t["/tmp"] = file{header: tar.Header{Typeflag: tar.TypeDir, Mode: 0o1777}}
	return t.add(busybox, "/bin/busybox")
}

// archive gives the same bytes for the same files, so that an unchanged image keeps its digest.
func (t tree) archive() ([]byte, error) {
	for _, name := range slices.Collect(maps.Keys(t)) {
		for folder := path.Dir(name); path.Dir(folder) != folder; folder = path.Dir(folder) {
			if _, known := t[folder]; !known {
				_ = t.addOwnedFolder(folder, "0")
			}
		}
	}
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		entry := t[name]
		entry.header.Name = strings.TrimPrefix(name, "/")
		if err := writer.WriteHeader(&entry.header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(entry.data); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return buffer.Bytes(), err
}
