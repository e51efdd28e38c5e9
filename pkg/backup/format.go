// Package backup saves the persistent znodes of an ensemble to a file, and restores them.
package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
)

// A backup is lines of JSON: a header, each znode after its parent, and the SHA-256 of all lines before
// the last. This is a stored format.
const (
	formatName    = "arcus-zookeeper-backup"
	formatVersion = 1
	maxLineSize   = 8 << 20

	// LargestZnode is the most data that fits into a line, with room for a path and an ACL.
	LargestZnode = 5 << 20
)

// ErrDamaged means that a file is not a whole backup.
var ErrDamaged = errors.New("the backup is damaged")

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type znode struct {
	Path string `json:"path"`
	// Data is null for a znode that has none, which ZooKeeper tells from empty data.
	Data []byte       `json:"data"`
	ACL  []permission `json:"acl"`
}

type permission struct {
	Perms  int32  `json:"perms"`
	Scheme string `json:"scheme"`
	ID     string `json:"id"`
}

type trailer struct {
	SHA256 string `json:"sha256"`
}

func (z znode) acl() []zk.ACL {
	acl := make([]zk.ACL, len(z.ACL))
	for i, entry := range z.ACL {
		acl[i] = zk.ACL(entry)
	}
	return acl
}

// hasHiddenACL reports whether the ACL is as ZooKeeper shows it to a user who may not change it. No password matches that.
func (z znode) hasHiddenACL() bool {
	return slices.ContainsFunc(z.ACL, func(p permission) bool { return p.Scheme == "digest" && strings.HasSuffix(p.ID, ":x") })
}

// encode writes a backup of the znodes that walk yields.
func encode(w io.Writer, walk func(yield func(znode) error) error) error {
	buffered, sum := bufio.NewWriter(w), sha256.New()
	lines := json.NewEncoder(io.MultiWriter(buffered, sum))
	if err := lines.Encode(header{formatName, formatVersion}); err != nil {
		return err
	}
	if err := walk(func(node znode) error { return lines.Encode(node) }); err != nil {
		return err
	}
	return errors.Join(lines.Encode(trailer{hex.EncodeToString(sum.Sum(nil))}), buffered.Flush())
}

// decode yields each znode as it reads it, so only its result says whether they can be trusted.
func decode(r io.Reader, yield func(znode) error) error {
	lines, sum := bufio.NewScanner(r), sha256.New()
	lines.Buffer(nil, maxLineSize)
	var head header
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &head) != nil || head.Format != formatName {
		return damaged(lines, "it does not start with the header of one")
	}
	if head.Version != formatVersion {
		return fmt.Errorf("the backup has format version %d and this release reads %d: use the release that wrote it", head.Version, formatVersion)
	}
	for number := 2; ; number++ {
		_, _ = sum.Write(lines.Bytes())
		_, _ = sum.Write([]byte("\n"))
		if !lines.Scan() {
			return damaged(lines, "it ends before its checksum")
		}
		var line struct {
			znode
			trailer
		}
		switch err := json.Unmarshal(lines.Bytes(), &line); {
		case err == nil && line.SHA256 != "":
			if line.SHA256 != hex.EncodeToString(sum.Sum(nil)) || lines.Scan() {
				return damaged(lines, "its checksum does not match")
			}
			return lines.Err()
		case err != nil || !strings.HasPrefix(line.Path, "/") || path.Clean(line.Path) != line.Path || len(line.ACL) == 0:
			return damaged(lines, fmt.Sprintf("line %d is not a znode", number))
		}
		if err := yield(line.znode); err != nil {
			return err
		}
	}
}

// damaged does not blame a file for a read that failed.
func damaged(lines *bufio.Scanner, how string) error {
	if err := lines.Err(); err != nil && !errors.Is(err, bufio.ErrTooLong) {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, how)
}
