package boltstore

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// The file has three buckets. Every value in them ends in a checksum: the
// CRC-32C of its key and the rest of itself. docs/formats.md has the details.
var (
	linksBucket = []byte("links") // records by code
	indexBucket = []byte("index") // codes by owner and age
	metaBucket  = []byte("meta")  // these keys:

	versionKey = []byte("version")
	counterKey = []byte("counter")
	digestKey  = []byte("tally")
)

const (
	version     = 3
	sumBytes    = 4
	numberBytes = 8

	// appendFill is how full bbolt leaves a page that it splits, where keys mostly come in order.
	appendFill = 0.9
)

// A pair is a key and its value.
type pair struct{ key, value []byte }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, content []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, content)
}

func storedSum(value []byte) uint32 {
	if len(value) < sumBytes {
		return 0
	}
	return binary.LittleEndian.Uint32(value[len(value)-sumBytes:])
}

func withChecksum(key, content []byte) []byte {
	return binary.LittleEndian.AppendUint32(content, checksum(key, content))
}

// isSound reports whether a value ends in the right checksum.
func isSound(key, value []byte) bool {
	n := len(value) - sumBytes
	return n >= 0 && storedSum(value) == checksum(key, value[:n])
}

// verify checks a value, and returns its content, which has at least minBytes.
func verify(key, value []byte, minBytes int) ([]byte, error) {
	n := len(value) - sumBytes
	if n < minBytes || !isSound(key, value) {
		return nil, fmt.Errorf("%w: record %s fails its checksum", ErrCorrupt, quote(key))
	}
	return value[:n], nil
}

// quote names a key, to which damage may have given any length.
func quote(key []byte) string {
	return strconv.Quote(string(key[:min(len(key), shortener.MaxCodeBytes)]))
}

func getNumber(meta *bolt.Bucket, key []byte) (uint64, error) {
	content, err := verify(key, meta.Get(key), numberBytes)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(content), nil
}

func putNumber(meta *bolt.Bucket, key []byte, n uint64) error {
	return meta.Put(key, withChecksum(key, binary.LittleEndian.AppendUint64(nil, n)))
}
