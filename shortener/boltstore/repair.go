package boltstore

import (
	"bytes"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// repair replaces a file in which damage has put a key out of order, because
// bbolt panics at such a key whenever it looks for free pages. The new file has
// all but the index. The old one stays beside it, with ".damaged" after its name.
func repair(path string, inspected uint64) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	fill := func(dst *bolt.DB) error {
		src, err := openToRead(path)
		if err != nil {
			return err
		}
		defer src.Close()
		return src.View(func(tx *bolt.Tx) error {
			if uint64(tx.ID()) != inspected {
				return errInUse
			}
			return tx.ForEach(func(name []byte, b *bolt.Bucket) error { return copyBucket(dst, name, b) })
		})
	}
	return writeBeside(path, fill, func(temp string) error {
		if now, err := os.Stat(path); err != nil || !os.SameFile(now, old) {
			return errInUse // another process has repaired it
		}
		_ = os.Link(path, path+".damaged") // not every file system has links
		return os.Rename(temp, path)
	})
}

// copyBucket copies any bucket but the index. A damaged record gets a key that
// sorts just after the sound record before it. So it keeps its place, and its
// true code still gives ErrCorrupt and not ErrNotFound.
func copyBucket(dst *bolt.DB, name []byte, src *bolt.Bucket) error {
	if bytes.Equal(name, indexBucket) {
		return nil
	}
	var pairs []pair
	var lastSound []byte
	c := src.Cursor()
	for key, value := c.First(); key != nil; key, value = c.Next() {
		if isSound(key, value) {
			if bytes.Compare(key, lastSound) <= 0 {
				return errTorn // damage does not explain this
			}
			lastSound = key
		} else if bytes.Equal(name, linksBucket) {
			key = slices.Concat(lastSound, []byte{0}, key[:min(len(key), shortener.MaxCodeBytes)])
		}
		if pairs = append(pairs, pair{key, value}); len(pairs) == commitPairs {
			if err := putAll(dst, name, pairs); err != nil {
				return err
			}
			pairs = pairs[:0]
		}
	}
	return putAll(dst, name, pairs)
}
