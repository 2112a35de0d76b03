package boltstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Version 1 has no index and no digest. Version 2 has both, and also keeps its
// latest writes in this bucket, where they overrule the links bucket.
var logBucket = []byte("log")

const (
	sortPairs   = 1 << 20 // how many are sorted in memory
	commitPairs = 1 << 13 // how many go into one commit
)

// rebuild builds the index and the digest from the records, and so migrates a
// file of any earlier version. Every step can be done twice, and only the last
// commit drops the log and changes the version. So if rebuild is cut short, the
// file has all that it had, and the next Open starts again.
func rebuild(db *bolt.DB) error {
	var logged []pair
	err := db.Update(func(tx *bolt.Tx) (err error) {
		if logged, err = readLog(tx); err != nil {
			return err
		}
		return errors.Join(dropBucket(tx, indexBucket), putDigest(tx.Bucket(metaBucket), digest{Commit: invalidDigest}))
	})
	if err != nil {
		return err
	}
	if err := putAll(db, linksBucket, logged); err != nil {
		return err
	}
	if err := buildIndex(db); err != nil {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		if err := dropBucket(tx, logBucket); err != nil {
			return err
		}
		d, meta := digest{Commit: uint64(tx.ID())}, tx.Bucket(metaBucket)
		eachValue(tx.Cursor().Bucket(), func(_, value []byte) { d.add(value) })
		eachValue(meta, func(_, value []byte) { d.remove(value) })
		return errors.Join(putDigest(meta, d), putNumber(meta, versionKey, version))
	})
}

func dropBucket(tx *bolt.Tx, name []byte) error {
	if err := tx.DeleteBucket(name); !errors.Is(err, bolterrors.ErrBucketNotFound) {
		return err
	}
	return nil
}

// readLog returns the last write to each code in the log, if there is a log. A
// key is a serial number, the code, and a checksum of both. A value is the record
// with its checksum, and then a second checksum, which the first makes needless.
func readLog(tx *bolt.Tx) (writes []pair, err error) {
	log := tx.Bucket(logBucket)
	if log == nil {
		return nil, nil
	}
	seen, c := make(map[string]bool), log.Cursor()
	for key, value := c.Last(); key != nil; key, value = c.Prev() {
		n := len(key) - sumBytes
		if n <= numberBytes || binary.BigEndian.Uint32(key[n:]) != checksum(key[:n], nil) || len(value) < sumBytes {
			return nil, fmt.Errorf("%w: a key in the log fails its checksum", ErrCorrupt)
		}
		if code := string(key[numberBytes:n]); !seen[code] {
			seen[code] = true
			writes = append(writes, pair{[]byte(code), bytes.Clone(value[:len(value)-sumBytes])})
		}
	}
	return writes, nil
}

// buildIndex gives each sound record its key in the index.
func buildIndex(db *bolt.DB) error {
	for from := []byte{}; from != nil; {
		var entries []pair
		err := db.View(func(tx *bolt.Tx) error {
			c := tx.Bucket(linksBucket).Cursor()
			code, value := c.Seek(from)
			for ; code != nil && len(entries) < sortPairs; code, value = c.Next() {
				if b, err := bodyOf(code, value); err == nil {
					entries = append(entries, b.indexEntry(code))
				}
			}
			from = bytes.Clone(code)
			return nil
		})
		if err != nil {
			return err
		}
		if err := putAll(db, indexBucket, entries); err != nil {
			return err
		}
	}
	return nil
}

// putAll puts pairs in a bucket, which it makes if need be. It sorts them, since
// bbolt is far faster at keys in order.
func putAll(db *bolt.DB, name []byte, pairs []pair) error {
	slices.SortFunc(pairs, func(a, b pair) int { return bytes.Compare(a.key, b.key) })
	for {
		n := min(len(pairs), commitPairs)
		err := db.Update(func(tx *bolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists(name)
			for i := 0; i < n && err == nil; i++ {
				b.FillPercent = appendFill
				err = b.Put(pairs[i].key, pairs[i].value)
			}
			return err
		})
		if pairs = pairs[n:]; err != nil || len(pairs) == 0 {
			return err
		}
	}
}
