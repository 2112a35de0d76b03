package consistent

import (
	"crypto/md5" // The memcached clients chose it; it guards nothing.
	"encoding/binary"
	"strconv"
	"strings"
)

const (
	ketamaPoints    = 160
	pointsPerDigest = md5.Size / 4
)

// ketamaCounts shares out the points as the C libraries do. Their rounding is
// part of the rule: at some fleet sizes equal nodes get 39 digests, not 40.
func ketamaCounts(p Placement, nodes []Node) []int {
	total := 0.0
	for _, node := range nodes {
		total += node.Weight
	}
	n := len(nodes)
	counts := make([]int, n)
	for i, node := range nodes {
		share := float32(node.Weight) / float32(total)
		var digests float32
		if p == Ketama {
			digests = float32(float64(share) * (ketamaPoints / pointsPerDigest) * float64(n))
		} else {
			digests = float32(float32(share*ketamaPoints)/pointsPerDigest) * float32(n)
		}
		counts[i] = int(digests) * pointsPerDigest
	}
	return counts
}

func appendKetamaPoints(dst []point, p Placement, name string, owner, count int) []point {
	if p == Libmemcached {
		name = strings.TrimSuffix(name, ":11211")
	}
	label := []byte(name + "-")
	for k := range count / pointsPerDigest {
		label = strconv.AppendInt(label[:len(name)+1], int64(k), 10)
		digest := md5.Sum(label)
		for i := range pointsPerDigest {
			dst = append(dst, newPoint(binary.LittleEndian.Uint32(digest[4*i:]), owner))
		}
	}
	return dst
}

func ketamaPosition(key string) uint64 {
	// memcached allows keys of 250 bytes, so this copy stays on the stack.
	digest := md5.Sum(append(make([]byte, 0, 256), key...))
	return uint64(binary.LittleEndian.Uint32(digest[:])) << 32
}
