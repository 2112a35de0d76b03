package boltstore

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// The file has four buckets. Every value in them is sealed: it ends in the
// CRC-32C of its key and the rest of itself. docs/formats.md has the details.
var (
	linksBucket = []byte("links") // records by code
	indexBucket = []byte("index") // codes by owner and age
	logBucket   = []byte("log")   // the latest writes, which overrule those two
	metaBucket  = []byte("meta")  // these keys:

	versionKey = []byte("version")
	counterKey = []byte("counter")
	tallyKey   = []byte("tally")
)

const (
	firstVersion = 1 // it has no index, log or tally
	version      = 2

	sumBytes    = 4
	numberBytes = 8
)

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

func seal(key, content []byte) []byte {
	return binary.LittleEndian.AppendUint32(content, checksum(key, content))
}

// unseal checks a value, and returns content of at least minBytes.
func unseal(key, value []byte, minBytes int) ([]byte, error) {
	n := len(value) - sumBytes
	if n < minBytes || storedSum(value) != checksum(key, value[:n]) {
		return nil, fmt.Errorf("%w: record %s fails its checksum", ErrCorrupt, quote(key))
	}
	return value[:n], nil
}

// quote names a key, to which damage may have given any length.
func quote(key []byte) string {
	return strconv.Quote(string(key[:min(len(key), shortener.MaxCodeBytes)]))
}

func getNumber(meta *bolt.Bucket, key []byte) (uint64, error) {
	content, err := unseal(key, meta.Get(key), numberBytes)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(content), nil
}

func putNumber(meta *bolt.Bucket, key []byte, n uint64) error {
	return meta.Put(key, seal(key, binary.LittleEndian.AppendUint64(nil, n)))
}
