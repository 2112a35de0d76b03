package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// The file has two buckets. "links" maps a code to a record, and "meta" holds
// two numbers. Every value is a body and then the CRC-32C of key and body.
// Integers are little-endian, and times are Unix milliseconds.
//
//	record  revision (8), created (8), expires (8), keep until (8), flags (1), URL
//	number  (8)
var (
	linksBucket = []byte("links")
	metaBucket  = []byte("meta")
	versionKey  = []byte("version")
	counterKey  = []byte("counter")
)

const (
	version = 1

	headBytes = 33 // of a record, before its URL
	sumBytes  = 4

	sharedFlag  = 1
	revokedFlag = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

func seal(key, body []byte) []byte {
	return binary.LittleEndian.AppendUint32(body, checksum(key, body))
}

// unseal checks a value, and returns a body of at least minBytes.
func unseal(key, value []byte, minBytes int) ([]byte, error) {
	n := len(value) - sumBytes
	if n < minBytes || binary.LittleEndian.Uint32(value[n:]) != checksum(key, value[:n]) {
		return nil, fmt.Errorf("%w: record %q fails its checksum", ErrCorrupt, string(key[:min(len(key), shortener.MaxCodeBytes)]))
	}
	return value[:n], nil
}

func encode(r shortener.Record) (key, value []byte) {
	body := make([]byte, 0, headBytes+len(r.URL)+sumBytes)
	body = binary.LittleEndian.AppendUint64(body, r.Revision)
	for _, t := range []time.Time{r.Created, r.Expires, r.KeepUntil} {
		body = binary.LittleEndian.AppendUint64(body, uint64(t.UnixMilli()))
	}
	var flags byte
	if r.Shared {
		flags |= sharedFlag
	}
	if r.Revoked {
		flags |= revokedFlag
	}
	key = []byte(r.Code)
	return key, seal(key, append(append(body, flags), r.URL...))
}

func decode(code string, body []byte) shortener.Record {
	return shortener.Record{
		Link:      shortener.Link{Code: code, URL: string(body[headBytes:]), Created: timeAt(body[8:]), Expires: timeAt(body[16:])},
		Revision:  revision(body),
		Shared:    body[32]&sharedFlag != 0,
		Revoked:   body[32]&revokedFlag != 0,
		KeepUntil: keepUntil(body),
	}
}

func revision(body []byte) uint64     { return binary.LittleEndian.Uint64(body) }
func keepUntil(body []byte) time.Time { return timeAt(body[24:]) }

func timeAt(b []byte) time.Time {
	return time.UnixMilli(int64(binary.LittleEndian.Uint64(b))).UTC()
}

// find returns the checked body of a record, or shortener.ErrNotFound.
//
// A damaged key hides its record, and can send the search for others astray.
// So a code is missing only if the records on both sides of its place are sound.
func find(c *bolt.Cursor, key []byte) ([]byte, error) {
	after, value := c.Seek(key)
	if after != nil {
		if body, err := unseal(after, value, headBytes); err != nil || bytes.Equal(after, key) {
			return body, err
		}
	}
	before, value := c.Prev()
	if before != nil {
		if _, err := unseal(before, value, headBytes); err != nil {
			return nil, err
		}
	}
	if after != nil && bytes.Compare(after, key) < 0 || before != nil && bytes.Compare(before, key) >= 0 {
		return nil, fmt.Errorf("%w: the records around %q are out of order", ErrCorrupt, key)
	}
	return nil, shortener.ErrNotFound
}

func getNumber(meta *bolt.Bucket, key []byte) (uint64, error) {
	body, err := unseal(key, meta.Get(key), 8)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(body), nil
}

func putNumber(meta *bolt.Bucket, key []byte, n uint64) error {
	return meta.Put(key, seal(key, binary.LittleEndian.AppendUint64(nil, n)))
}
