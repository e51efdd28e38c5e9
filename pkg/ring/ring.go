// Package ring says which node owns a key, as ARCUS servers and clients compute it.
package ring

import (
	"cmp"
	"crypto/md5" //nolint:gosec // ARCUS defines its ring with MD5; nothing here is secret.
	"encoding/binary"
	"slices"
	"strconv"
)

const (
	digestsPerNode = 40
	// The first bits of a hash name its arc of the ring.
	arcBits = 10
)

// Ring is an immutable Ketama ring.
type Ring struct {
	points []point
	// firsts has the first point at or behind the start of each arc. A search of all points would cost half as much as the hash.
	firsts *[1 << arcBits]int
}

type point struct {
	hash uint32
	node string
}

// New builds the ring of the given nodes, each an ip:port or the name of a replication group.
func New(nodes []string) Ring {
	points := make([]point, 0, len(nodes)*digestsPerNode*md5.Size/4)
	for _, node := range nodes {
		for i := range digestsPerNode {
			sum := digest(node + "-" + strconv.Itoa(i))
			for word := range slices.Chunk(sum[:], 4) {
				points = append(points, point{binary.LittleEndian.Uint32(word), node})
			}
		}
	}
	slices.SortFunc(points, func(a, b point) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.node, b.node))
	})
	firsts := new([1 << arcBits]int)
	for arc := range uint32(len(firsts)) {
		firsts[arc], _ = slices.BinarySearchFunc(points, arc<<(32-arcBits), func(p point, hash uint32) int { return cmp.Compare(p.hash, hash) })
	}
	return Ring{points, firsts}
}

// Hash returns the position of a key on the ring.
func Hash(key string) uint32 {
	sum := digest(key)
	return binary.LittleEndian.Uint32(sum[:])
}

// Owner returns the node that owns a key, or "" if the ring is empty.
func (r Ring) Owner(key string) string {
	if len(r.points) == 0 {
		return ""
	}
	hash := Hash(key)
	for _, p := range r.points[r.firsts[hash>>(32-arcBits)]:] {
		if p.hash >= hash {
			return p.node
		}
	}
	return r.points[0].node
}

// Shares returns the part of all keys that each node owns.
func (r Ring) Shares() map[string]float64 {
	shares := map[string]float64{}
	for i, p := range r.points {
		before := r.points[(i+len(r.points)-1)%len(r.points)]
		shares[p.node] += float64(p.hash-before.hash) / (1 << 32) // The difference wraps round, as the ring does.
	}
	return shares
}

func digest(text string) [md5.Size]byte {
	return md5.Sum([]byte(text)) //nolint:gosec // See the import.
}
