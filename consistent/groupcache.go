package consistent

import (
	"hash/crc32"
	"strconv"

	"github.com/sysalgo/sysalgo/internal/murmur"
)

// groupcachePoints is what groupcache's HTTPPool gives each peer by default.
const groupcachePoints = 50

func appendGroupcachePoints(dst []point, name string, owner, count int) []point {
	var label []byte
	for i := range count {
		label = append(strconv.AppendInt(label[:0], int64(i), 10), name...)
		dst = append(dst, newPoint(crc32.ChecksumIEEE(label), owner))
	}
	return dst
}

func groupcachePosition(key string) uint64 {
	return uint64(crc32.ChecksumIEEE(murmur.Bytes(key))) << 32
}
