package boltstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// ErrCorrupt means that the file is damaged, cut short or of another kind. It is
// the same error as [shortener.ErrCorrupt].
var ErrCorrupt = shortener.ErrCorrupt

var errZero = errors.New("boltstore: the zero Store has no file; make one with Open")

// ready returns the reason why a call may not begin, if there is one.
func (s *Store) ready(ctx context.Context) error { return cmp.Or(ctx.Err(), s.failed()) }

// failed returns the reason why the store may not be used, if there is one.
func (s *Store) failed() error {
	if s.db == nil {
		return errZero
	}
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// fail makes every later call fail with err, and returns it.
func (s *Store) fail(err error) error {
	s.failure.Store(&err)
	return err
}

// Ping returns an error if the store is closed, or if its file has been deleted,
// replaced or overwritten since Open. A health check should call it, because Get
// goes on reading a deleted file. It waits for any commit, and writes nothing.
func (s *Store) Ping(ctx context.Context) (err error) {
	defer func() { err = s.describe(err) }()
	if err := s.ready(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case s.writeLock <- struct{}{}:
		defer func() { <-s.writeLock }()
	}
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	tx, err := s.begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it is open and wrote nothing
	return s.checkUnchanged(tx)
}

// checkPath returns an error unless the path leads to the open file, and that
// has its size. Otherwise a commit would succeed, and be gone at the next Open.
// Reads go on, so a backup can still rescue a file that has been deleted.
func (s *Store) checkPath(size int64) error {
	switch info, err := os.Stat(s.fullPath); {
	case errors.Is(err, fs.ErrPermission):
		return nil // the process has given up the right to look
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the file was deleted or moved while it was open")
	case err != nil:
		return err
	case !os.SameFile(info, s.file):
		return errors.New("the file was replaced while it was open")
	case info.Size() < size:
		return s.fail(fmt.Errorf("%w: the file was cut short while it was open", ErrCorrupt))
	}
	return nil
}

// checkUnchanged returns an error unless a new write transaction follows on
// from this store's last commit, in the file at its path.
func (s *Store) checkUnchanged(tx *bolt.Tx) error {
	if err := s.checkPath(tx.Size()); err != nil {
		return err
	}
	if uint64(tx.ID()) == s.lastCommit+1 {
		if saved, err := getDigest(tx.Bucket(metaBucket)); err != nil || saved == s.digest {
			return err
		}
	}
	return s.fail(fmt.Errorf("%w: the file was overwritten while it was open", ErrCorrupt))
}

// checkFailedCommit fails the store for good if a failed commit can be read all
// the same. That happens when only its last sync failed.
func (s *Store) checkFailedCommit(cause error) {
	if s.latestCommit() > s.lastCommit {
		_ = s.fail(fmt.Errorf("a commit may not have reached the disk, so the file must be reopened: %w", cause))
	}
}

// latestCommit returns the transaction that a reader sees now, or 0 if none can read.
func (s *Store) latestCommit() uint64 {
	tx, err := s.begin(false)
	if err != nil {
		return 0
	}
	defer tx.Rollback() //nolint:errcheck // it is open and wrote nothing
	return uint64(tx.ID())
}

// begin begins a transaction, unless the store has failed.
func (s *Store) begin(writable bool) (tx *bolt.Tx, err error) {
	if err := s.failed(); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // and bbolt still holds its locks
			err = s.fail(fmt.Errorf("%w: the file lost its header while it was open", ErrCorrupt))
			s.stuck.Store(true)
		}
	}()
	return s.db.Begin(writable)
}

// catchDamage, when deferred, turns a panic into ErrCorrupt. On a damaged page
// bbolt fails an assertion or reads outside the file. The argument is the
// setting of debug.SetPanicOnFault to restore.
func catchDamage(err *error, panicOnFault bool) {
	debug.SetPanicOnFault(panicOnFault)
	if p := recover(); p != nil {
		*err = fmt.Errorf("%w: %v", ErrCorrupt, p)
	}
}

// describe adds the file's name to a failure.
func (s *Store) describe(err error) error {
	if err == nil || s.path == "" || errors.Is(err, shortener.ErrNotFound) || errors.Is(err, shortener.ErrExists) || errors.Is(err, shortener.ErrConflict) {
		return err
	}
	return fmt.Errorf("boltstore: %s: %w", s.path, err)
}
