package boltstore

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var errEmpty = fmt.Errorf("%w: the file is empty, as after a restore that failed; restore a backup, or delete the file to start with no links", ErrCorrupt)

// findings are what Open needs to know of a file that it will accept.
type findings struct {
	commit     uint64 // the latest
	needsIndex bool
	disordered bool // some key is out of its place
}

// inspect checks a file before bbolt may write to it. It changes none that it
// refuses, and gives a free list to one that lacks it.
func inspect(path string) (found findings, err error) {
	file, err := os.Open(path)
	if err != nil {
		return found, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return found, err
	case info.IsDir():
		return found, errors.New("it is a folder; name a file")
	case info.Size() == 0:
		return found, errEmpty
	}

	db, openErr := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait, PageSize: pageSize})
	if errors.Is(openErr, bolterrors.ErrTimeout) {
		return found, openErr
	}
	if openErr == nil {
		defer db.Close()
	}
	// With the lock held, no other process has the file open to write.
	t, err := checkFile(file)
	if err := cmp.Or(err, openErr); err != nil {
		return found, err
	}
	if t.header.Commit <= firstCommit {
		return found, errEmpty
	}
	err = db.View(func(tx *bolt.Tx) (err error) {
		found.needsIndex, err = checkBuckets(tx, t)
		return err
	})
	if err != nil {
		return found, err
	}
	if !t.hasFreeList() {
		err = t.saveFreeList()
	}
	found.commit, found.disordered = t.header.Commit, t.disordered
	return found, err
}

// checkBuckets checks that a file is a whole store of links.
func checkBuckets(tx *bolt.Tx, t *tree) (needsIndex bool, err error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil || tx.Bucket(linksBucket) == nil {
		return false, fmt.Errorf("%w: this bbolt file is not a store of links", ErrCorrupt)
	}
	switch v, err := getNumber(meta, versionKey); {
	case err != nil:
		return false, err
	case v == firstVersion:
		return true, nil
	case v != version:
		return false, fmt.Errorf("the file has version %d, and this release reads up to %d", v, version)
	case tx.Bucket(logBucket) == nil:
		return false, fmt.Errorf("%w: the log is missing", ErrCorrupt)
	case tx.Bucket(indexBucket) == nil:
		return true, nil
	}
	return checkTally(tx, t)
}
