package boltstore

import (
	"context"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	indexBatch  = 1 << 20 // how many keys reindex sorts in memory
	indexCommit = 1 << 14 // how many it adds in one commit
)

// reindex builds the index and the tally from the records, which it does not
// change. That is also the migration from the first version. If it is cut short
// the next Open starts it again, and the version changes in the last commit, so
// until then the first release can still open the file.
func (s *Store) reindex() error {
	err := s.db.Update(func(tx *bolt.Tx) error {
		if err := tx.DeleteBucket(indexBucket); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
		if err := createBuckets(tx); err != nil {
			return err
		}
		return putStamp(tx.Bucket(metaBucket), stamp{Commit: unsure})
	})
	if err != nil {
		return err
	}
	for scan := new(scan); !scan.done; {
		if err := s.indexMore(scan); err != nil {
			return err
		}
	}
	return s.db.Update(func(tx *bolt.Tx) error {
		counted := stamp{Commit: uint64(tx.ID())}
		for _, name := range [][]byte{linksBucket, indexBucket, logBucket} {
			c := tx.Bucket(name).Cursor()
			for key, value := c.First(); key != nil; key, value = c.Next() {
				counted.Tally.add(value)
			}
		}
		meta := tx.Bucket(metaBucket)
		return errors.Join(putStamp(meta, counted), putNumber(meta, versionKey, version))
	})
}

// indexMore adds the next batch of a scan to the index.
func (s *Store) indexMore(scan *scan) error {
	var keys []string
	for !scan.done && len(keys) < indexBatch {
		err := s.scanPage(context.Background(), scan, func(code []byte, b body) {
			if _, overruled := s.log.latest[string(code)]; !overruled {
				keys = append(keys, b.indexKey(code))
			}
		})
		if err != nil {
			return err
		}
	}
	if scan.damage == nil && scan.disorder != nil {
		return scan.disorder // no damaged key explains it, so the pages are from different moments
	}
	slices.Sort(keys)
	for keys := range slices.Chunk(keys, indexCommit) {
		err := s.db.Update(func(tx *bolt.Tx) error {
			index := tx.Bucket(indexBucket)
			index.FillPercent = indexFill
			for _, key := range keys {
				if err := index.Put([]byte(key), seal([]byte(key), nil)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
