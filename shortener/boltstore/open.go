package boltstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	pageSize = 4096                   // of a new file; bbolt's default depends on the machine
	lockWait = 100 * time.Millisecond // bbolt's default is for ever

	// forkWait is how long our own read lock may outlive its use: a child that this
	// process starts meanwhile shares the lock until it runs its program.
	forkWait = 2 * time.Second
)

var errInUse = errors.New("the file is in use by another process")

// Open opens the store at path. If there is no file, it makes one that only its
// owner can read, whole or not at all.
//
// It fails at once if another process has the file, and with [ErrCorrupt] if the file
// is empty, its structure is damaged or it is a torn copy. To find that out it reads
// the whole file. A file in an older format is migrated to the current one, in place.
// If damage has put a key out of order, Open copies the records to a new file, and
// keeps the old one as path+".damaged".
func Open(path string) (*Store, error) {
	if path == "" {
		return nil, errors.New("boltstore: the path is empty; name a file")
	}
	s := &Store{path: path, writeLock: make(chan struct{}, 1)}
	s.readers.Store(new(readerPool))
	if err := s.open(); err != nil {
		if errors.Is(err, bolterrors.ErrTimeout) {
			err = errInUse
		}
		if s.db != nil {
			_ = s.release() // the first error is the one to tell
		}
		return nil, s.describe(err)
	}
	return s, nil
}

func (s *Store) open() (err error) {
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	if s.fullPath, err = fullPath(s.path); err != nil {
		return err
	}
	found, err := prepare(s.fullPath)
	if err != nil {
		return err
	}
	if s.db, err = openToWrite(s.fullPath); err != nil {
		return err
	}
	if s.file, err = os.Stat(s.fullPath); err != nil {
		return err
	}
	if s.latestCommit() != found.Commit {
		return errInUse // it got in after the inspection
	}
	if found.needsRebuild {
		if err := rebuild(s.db); err != nil {
			return err
		}
	}
	err = s.db.View(func(tx *bolt.Tx) (err error) {
		s.lastCommit = uint64(tx.ID())
		s.digest, err = getDigest(tx.Bucket(metaBucket))
		return err
	})
	if err == nil && s.digest.Commit != s.lastCommit {
		// Save the digest again, or a later tear would pass for another program's
		// change. A full disk is no reason not to serve.
		_ = s.write(context.Background(), func(*txn) error { return nil })
	}
	return err
}

// prepare sees to it that the file at path is one that bbolt may write to.
func prepare(path string) (findings, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(followLinks(path)); err != nil {
			return findings{}, err
		}
	}
	found, err := inspect(path)
	if err != nil || !found.Disordered {
		return found, err
	}
	if err := repair(followLinks(path), found.Commit); err != nil {
		return findings{}, err
	}
	return inspect(path)
}

func create(path string) error {
	fill := func(db *bolt.DB) error { return db.Update(initialize) }
	return writeBeside(path, fill, func(temp string) error {
		_ = os.Link(temp, path) // unlike a rename, it spares a file that another process has just made
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return os.Rename(temp, path) // this file system has no links
		}
		return nil
	})
}

func initialize(tx *bolt.Tx) error {
	for _, name := range [][]byte{linksBucket, indexBucket, metaBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	return errors.Join(putNumber(meta, versionKey, version), putNumber(meta, counterKey, 0), putDigest(meta, digest{Commit: uint64(tx.ID())}))
}

func openToRead(path string) (*bolt.DB, error) {
	return bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait})
}

// openToWrite opens a file that is new or has been inspected.
//
// By default bbolt saves its whole list of free pages in every commit, which
// after a large sweep is most of the commit. A store saves it only in Close.
// After a crash, bbolt finds the free pages again by walking the tree.
func openToWrite(path string) (*bolt.DB, error) {
	return bolt.Open(path, 0o600, &bolt.Options{
		Timeout: forkWait, PageSize: pageSize, NoFreelistSync: true, FreelistType: bolt.FreelistMapType, NoStatistics: true,
	})
}

// Close waits for the commits under way, and releases the file. Later calls fail.
func (s *Store) Close() error {
	if s.db == nil {
		return errZero
	}
	// Nothing is lost if this commit fails. It saves the free list, and leaves
	// every write under both of bbolt's meta pages, so that either is enough.
	_ = s.write(context.Background(), func(*txn) error { s.db.NoFreelistSync = false; return nil })
	return s.describe(s.release())
}

func (s *Store) release() error {
	if s.stuck.Load() {
		return s.failed()
	}
	s.writeLock <- struct{}{}
	defer func() { <-s.writeLock }()
	_ = s.fail(bolterrors.ErrDatabaseNotOpen)
	s.readers.Load().close() // bbolt waits for every transaction
	return s.db.Close()
}
