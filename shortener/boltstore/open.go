package boltstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// ErrCorrupt means that the file is damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

var errInUse = errors.New("the file is in use by another process")

const lockWait = 100 * time.Millisecond // bbolt's default is for ever

// Open opens the store at path. If there is no file, it makes one that only its
// owner can read, whole or not at all.
//
// It fails at once if another process has the file, and with [ErrCorrupt] if
// the file is empty, its structure is damaged or it is a torn copy. To find that
// out it reads the whole file once. A file of an earlier version is migrated,
// and the release that wrote it then refuses it.
func Open(path string) (*Store, error) {
	if path == "" {
		return nil, errors.New("boltstore: the path is empty; name a file")
	}
	s := &Store{path: path, turn: make(chan struct{}, 1)}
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
	if s.fullPath, err = fullPath(s.path); err != nil {
		return err
	}
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		if err := create(followLinks(s.fullPath)); err != nil {
			return err
		}
	}
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	found, err := inspect(s.path)
	if err != nil {
		return err
	}
	if s.db, err = openToWrite(s.path); err != nil {
		return err
	}
	if s.file, err = os.Stat(s.path); err != nil {
		return err
	}
	if err := s.load(found); err != nil {
		return err
	}
	// Without a saved list, bbolt undoes a failed commit by a walk that panics at a damaged key.
	s.db.NoFreelistSync = !found.disordered
	if s.stamp.Commit != s.lastCommit {
		// The tally is right, so it should stop looking like that of a file that
		// another program has changed. A full disk is no reason not to serve.
		s.stamp.Commit = s.lastCommit
		_ = s.update(context.Background(), noChange)
	}
	s.log.reckon() // last, so that reads need not wait for a round to catch up
	return nil
}

// load brings the file that was inspected up to date, and reads its log and tally.
func (s *Store) load(found findings) error {
	s.readers.pause() // since the commits here are not the queue's
	defer s.readers.resume()
	err := s.db.View(func(tx *bolt.Tx) error {
		if uint64(tx.ID()) != found.commit {
			return errInUse // it got in after the inspection
		}
		return s.log.load(tx.Bucket(logBucket))
	})
	if err == nil && found.needsIndex {
		err = s.reindex()
	}
	if err != nil {
		return err
	}
	return s.db.View(func(tx *bolt.Tx) (err error) {
		s.lastCommit = uint64(tx.ID())
		s.stamp, err = getStamp(tx.Bucket(metaBucket))
		return err
	})
}

// create makes a store under another name, and then gives it its own, so that a
// crash leaves either a whole store or none.
func create(path string) error {
	draft, err := os.CreateTemp(folderOf(path), draftPattern)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	db, err := openToWrite(draft.Name())
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(initialize), db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link spares a file that another process has just made.
	if os.Link(draft.Name(), path) != nil {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) { // this file system has no links
			if err := os.Rename(draft.Name(), path); err != nil {
				return err
			}
		}
	}
	syncFolderOf(path)
	return nil
}

// draftPattern names the files that a store keeps for a moment beside its own.
const draftPattern = ".boltstore-*"

// syncFolderOf puts a new file's name on disk. Not every system can sync a folder.
func syncFolderOf(path string) {
	if dir, err := os.Open(folderOf(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// openToWrite opens a file that has been inspected.
func openToWrite(path string) (*bolt.DB, error) {
	return bolt.Open(path, 0o600, &bolt.Options{
		Timeout: lockWait, PageSize: pageSize, FreelistType: bolt.FreelistMapType, NoStatistics: true,
	})
}

func initialize(tx *bolt.Tx) error {
	if err := createBuckets(tx); err != nil {
		return err
	}
	meta := tx.Bucket(metaBucket)
	return errors.Join(putNumber(meta, versionKey, version), putNumber(meta, counterKey, 0), putStamp(meta, stamp{Commit: uint64(tx.ID())}))
}

func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{linksBucket, indexBucket, logBucket, metaBucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return fmt.Errorf("bucket %s: %w", name, err)
		}
	}
	return nil
}

// Close waits for the commits under way, files the latest writes in their
// places, and releases the file. Later calls fail.
func (s *Store) Close() error {
	if s.db == nil {
		return s.describe(s.failed())
	}
	// Nothing is lost if these fail. The last commit saves the free list, and
	// leaves every write under both headers, so that either is enough.
	ctx := context.Background()
	_ = s.fileLog(ctx)
	_ = s.update(ctx, func(*txn) error { s.db.NoFreelistSync = false; return nil })
	return s.describe(s.release())
}

func (s *Store) release() error {
	if s.stuck.Load() {
		return s.failed()
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	_ = s.fail(bolterrors.ErrDatabaseNotOpen)
	s.readers.pause() // for good: bbolt waits for every transaction
	return s.db.Close()
}
