package boltstore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"

	"github.com/sysalgo/sysalgo/shortener"
)

// A write is one caller's part of a commit.
type write struct {
	ctx   context.Context
	apply func(links, meta *bolt.Bucket) error // an error refuses this write alone
	err   error
	done  chan struct{} // closed once err is final
}

// update queues a write and waits for a commit to carry it. If no commit is
// under way, the caller makes one. After ctx is done, apply may still be running.
func (s *Store) update(ctx context.Context, apply func(links, meta *bolt.Bucket) error) error {
	if err := ctx.Err(); err != nil {
		return s.describe(err)
	}
	w := &write{ctx: ctx, apply: apply, done: make(chan struct{})}
	s.mu.Lock()
	s.queue = append(s.queue, w)
	s.mu.Unlock()

	select {
	case <-ctx.Done():
		return s.describe(ctx.Err())
	case <-w.done:
	case s.turn <- struct{}{}:
		select {
		case <-w.done: // the last commit carried it
		default:
			s.commitQueue()
		}
		<-s.turn
	}
	return s.describe(w.err)
}

// commitQueue commits every queued write. The caller holds the turn.
func (s *Store) commitQueue() {
	var group []*write
	err := s.damage
	if err == nil {
		err = s.commit(&group)
	}
	if errors.Is(err, ErrCorrupt) {
		s.damage = err // bbolt was cut short, so its list of free pages may be wrong
	}
	if err != nil {
		group = append(group, s.takeQueue()...)
	}
	s.lastGroup = len(group)
	for _, w := range group {
		if err != nil {
			w.err = err // even for a refusal, which may rest on a write that is undone
		}
		close(w.done)
	}
}

// commit applies queued writes in one transaction, and adds them to *group.
func (s *Store) commit(group *[]*write) (err error) {
	if err := s.failed(); err != nil {
		return err
	}
	s.readers.pause()
	defer s.readers.resume()
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	tx, err := s.begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after Commit it reports that tx is closed

	links, meta, id := tx.Bucket(linksBucket), tx.Bucket(metaBucket), tx.ID()
	changed := false
	for {
		// The writers of the last commit have only just woken. If they get to
		// run, those with more to write join this commit and not the next.
		if s.lastGroup > 1 {
			runtime.Gosched()
		}
		writes := s.takeQueue()
		if len(writes) == 0 {
			break
		}
		*group = append(*group, writes...)
		for _, w := range writes {
			if w.err = w.ctx.Err(); w.err == nil {
				w.err = w.apply(links, meta)
			}
			changed = changed || w.err == nil
		}
		if len(*group) >= fullGroup {
			break
		}
	}
	if !changed {
		return nil
	}
	if err = tx.Commit(); err != nil {
		s.distrust(id, err)
	}
	return err
}

// fullGroup is the size at which a commit stops looking for more writes.
const fullGroup = 1024

func (s *Store) takeQueue() []*write {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.queue
	s.queue = nil
	return writes
}

// distrust fails the store for good if the failed commit id can be read all the
// same. That happens when only its last sync failed. A writer that read its
// record back would take it to be on disk.
func (s *Store) distrust(id int, cause error) {
	if s.failed() != nil {
		return
	}
	tx, err := s.begin(false)
	if err != nil {
		return
	}
	defer tx.Rollback() //nolint:errcheck // it is open and wrote nothing
	if tx.ID() >= id {
		err := fmt.Errorf("a commit may not have reached the disk, so the file must be reopened: %w", cause)
		s.failure.Store(&err)
	}
}

// failed returns the reason why the store may not be used, if there is one.
func (s *Store) failed() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (s *Store) begin(writable bool) (tx *bolt.Tx, err error) {
	defer func() {
		if recover() != nil { // and bbolt still holds its locks
			failure := fmt.Errorf("%w: the file lost its header while it was open", ErrCorrupt)
			s.stuck.Store(true)
			s.failure.Store(&failure)
			err = failure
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
	if err == nil || errors.Is(err, shortener.ErrNotFound) || errors.Is(err, shortener.ErrExists) || errors.Is(err, shortener.ErrConflict) {
		return err
	}
	return fmt.Errorf("boltstore: %s: %w", s.path, err)
}
