package boltstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// ErrCorrupt means that the file is damaged, cut short or of another kind.
var ErrCorrupt = frame.ErrCorrupt

const (
	pageSize = 4096                   // bbolt's default depends on the machine
	lockWait = 100 * time.Millisecond // bbolt's default is for ever
)

// Open opens the store at path. If there is no file, it makes one that only its
// owner can read. It fails at once if another process has the file, and with
// [ErrCorrupt] if the file's structure is damaged. To find that out it reads
// the whole file once.
func Open(path string) (*Store, error) {
	if path == "" {
		return nil, errors.New("boltstore: the path is empty; name a file")
	}
	s := &Store{path: path, turn: make(chan struct{}, 1)}
	if err := s.open(); err != nil {
		if errors.Is(err, bolterrors.ErrTimeout) {
			err = errors.New("the file is in use by another process")
		}
		return nil, s.describe(err)
	}
	return s, nil
}

func (s *Store) open() error {
	ready, err := inspect(s.path)
	if err != nil {
		return err
	}
	s.db, err = bolt.Open(s.path, 0o600, &bolt.Options{
		Timeout: lockWait, PageSize: pageSize, FreelistType: bolt.FreelistMapType, NoStatistics: true,
	})
	if err != nil || ready {
		return err
	}
	if err := s.db.Update(initialize); err != nil {
		return errors.Join(err, s.db.Close())
	}
	// A new file's name must reach the disk too. Not every system can sync a folder.
	if dir, err := os.Open(filepath.Dir(s.path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

func initialize(tx *bolt.Tx) error {
	if tx.Bucket(metaBucket) != nil {
		return nil // another process got in between inspect and open
	}
	if _, err := tx.CreateBucket(linksBucket); err != nil {
		return err
	}
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	return errors.Join(putNumber(meta, versionKey, version), putNumber(meta, counterKey, 0))
}

// inspect checks a file without changing it, and reports whether it already
// has its buckets.
func inspect(path string) (ready bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return false, err
	case info.IsDir():
		return false, errors.New("it is a folder; name a file")
	case info.Size() == 0:
		return false, nil
	}

	defer catchDamage(&err, debug.SetPanicOnFault(true))
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait, PageSize: pageSize})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return false, err
	}
	if err == nil {
		defer db.Close()
	}
	// With the lock held, no other process changes the pages during the check.
	if err := cmp.Or(checkFile(file), err); err != nil {
		return false, err
	}
	err = db.View(func(tx *bolt.Tx) error {
		ready = tx.ID() > 1 // a file that has had no commit is at 1
		if !ready {
			return nil
		}
		links, meta := tx.Bucket(linksBucket), tx.Bucket(metaBucket)
		if links == nil || meta == nil {
			return fmt.Errorf("%w: this bbolt file is not a store of links", ErrCorrupt)
		}
		switch v, err := getNumber(meta, versionKey); {
		case err != nil:
			return err
		case v != version:
			return fmt.Errorf("the file has version %d, and this release reads %d", v, version)
		}
		return nil
	})
	return ready, err
}

// Close waits for the commit under way, and releases the file. Later calls fail.
func (s *Store) Close() error {
	if s.stuck.Load() {
		return s.describe(s.failed())
	}
	s.readers.pause() // for good: bbolt waits for every transaction
	return s.describe(s.db.Close())
}
