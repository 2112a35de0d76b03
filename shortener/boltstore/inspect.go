package boltstore

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/sysalgo/sysalgo/shortener/boltstore/internal/pagecheck"
)

var errEmpty = fmt.Errorf("%w: the file is empty, as after a restore that failed; restore a backup, or delete the file to start with no links", ErrCorrupt)

// findings are what Open needs to know of a file that it accepts.
type findings struct {
	pagecheck.Report
	needsRebuild bool
}

// inspect checks the file at path, and does not change it.
func inspect(path string) (findings, error) {
	file, err := os.Open(path)
	if err != nil {
		return findings{}, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return findings{}, err
	case info.IsDir():
		return findings{}, errors.New("it is a folder; name a file")
	case info.Size() == 0:
		return findings{}, errEmpty
	}
	db, openErr := openToRead(path)
	if openErr == nil {
		defer db.Close() // until then, its lock keeps writers out
		return checkFile(file, db)
	}
	if errors.Is(openErr, bolterrors.ErrTimeout) {
		return findings{}, openErr
	}
	_, _, err = checkPages(file) // which says more than bbolt does about damage
	return findings{}, cmp.Or(err, openErr)
}

func checkPages(file *os.File) (report pagecheck.Report, values digest, err error) {
	info, err := file.Stat()
	if err == nil {
		report, err = pagecheck.Check(file, info.Size(), values.add)
	}
	return report, values, err
}

// checkFile checks that a file is a whole store of links. db reads the same file.
func checkFile(file *os.File, db *bolt.DB) (findings, error) {
	report, values, err := checkPages(file)
	if err != nil {
		return findings{}, err
	}
	found := findings{Report: report, needsRebuild: true}
	err = db.View(func(tx *bolt.Tx) error {
		v, err := checkVersion(tx)
		if err != nil || v == 1 || tx.Bucket(indexBucket) == nil {
			return err // there is no digest to go by
		}
		differs, err := checkDigest(tx, values, report.HasFreeList)
		found.needsRebuild = differs || v < version
		return err
	})
	return found, err
}

// checkVersion returns the file's version, if it has the buckets of one.
func checkVersion(tx *bolt.Tx) (uint64, error) {
	if name, _ := tx.Cursor().First(); name == nil {
		return 0, errEmpty
	}
	meta := tx.Bucket(metaBucket)
	if meta == nil || tx.Bucket(linksBucket) == nil {
		return 0, fmt.Errorf("%w: this bbolt file is not a store of links", ErrCorrupt)
	}
	v, err := getNumber(meta, versionKey)
	switch {
	case err != nil:
		return 0, err
	case v == 0 || v > version:
		return 0, fmt.Errorf("the file has version %d, and this release reads up to %d", v, version)
	case v == 2 && tx.Bucket(logBucket) == nil:
		return 0, fmt.Errorf("%w: the log is missing", ErrCorrupt)
	}
	return v, nil
}
