package boltstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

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

// fullPath returns a path that means the same whatever the working folder.
func fullPath(path string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return dir + "/" + path, err // filepath.Abs would take "link/.." to be "."
}

// followLinks returns the path that a symbolic link leads to, even if there is
// no file there yet. The links must not form a loop.
func followLinks(fullPath string) string {
	target, err := os.Readlink(fullPath)
	switch {
	case err != nil:
		return fullPath
	case filepath.IsAbs(target):
		return followLinks(target)
	}
	return followLinks(folderOf(fullPath) + target)
}

// folderOf is filepath.Dir, but leaves "link/.." alone.
func folderOf(fullPath string) string {
	dir, _ := filepath.Split(fullPath)
	return dir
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
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	}
	if err := s.failed(); err != nil {
		return err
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
		if saved, err := getStamp(tx.Bucket(metaBucket)); err != nil || saved.Tally == s.stamp.Tally {
			return err
		}
	}
	return s.fail(fmt.Errorf("%w: the file was overwritten while it was open", ErrCorrupt))
}

// distrust fails the store for good if a failed commit can be read all the same.
// That happens when only its last sync failed.
func (s *Store) distrust(cause error) {
	if s.failed() != nil {
		return
	}
	tx, err := s.begin(false)
	if err != nil {
		return
	}
	defer tx.Rollback() //nolint:errcheck // it is open and wrote nothing
	if uint64(tx.ID()) > s.lastCommit {
		_ = s.fail(fmt.Errorf("a commit may not have reached the disk, so the file must be reopened: %w", cause))
	}
}

func (s *Store) begin(writable bool) (tx *bolt.Tx, err error) {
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
