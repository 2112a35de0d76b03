package boltstore

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
)

// A queuedWrite is one caller's part of a commit.
type queuedWrite struct {
	ctx   context.Context
	apply func(*txn) error // an error refuses this write alone, and must come before any change
	err   error
	done  chan struct{} // closed once err is final
}

// write queues a write and waits for a commit to carry it. If no commit is
// under way, the caller makes one. After ctx is done, apply may still be running.
func (s *Store) write(ctx context.Context, apply func(*txn) error) error {
	if err := s.ready(ctx); err != nil {
		return s.describe(err)
	}
	w := &queuedWrite{ctx: ctx, apply: apply, done: make(chan struct{})}
	s.mu.Lock()
	s.queue = append(s.queue, w)
	s.mu.Unlock()

	select {
	case <-ctx.Done():
		return s.describe(ctx.Err())
	case <-w.done:
	case s.writeLock <- struct{}{}:
		select {
		case <-w.done: // the last commit carried it
		default:
			s.commitQueue()
		}
		<-s.writeLock
	}
	return s.describe(w.err)
}

// commitQueue commits every queued write. The caller holds the write lock.
func (s *Store) commitQueue() {
	var group []*queuedWrite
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
func (s *Store) commit(group *[]*queuedWrite) (err error) {
	s.readers.Load().close()
	defer s.readers.Store(new(readerPool))
	defer catchDamage(&err, debug.SetPanicOnFault(true))
	tx, err := s.begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after Commit it reports that tx is closed

	if err := s.checkUnchanged(tx); err != nil {
		return err
	}
	t := newTxn(tx, s.digest)
	if changed := s.applyQueue(t, group); !changed || t.err != nil {
		return t.err
	}

	id, size := uint64(tx.ID()), tx.Size()
	if t.digest.Commit != invalidDigest {
		t.digest.Commit = id
	}
	if err := putDigest(t.meta, t.digest); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		s.checkFailedCommit(err)
		return err
	}
	s.lastCommit, s.digest = id, t.digest
	return s.checkPath(size)
}

// applyQueue applies queued writes, adds them to *group, and reports whether
// any was accepted.
func (s *Store) applyQueue(t *txn, group *[]*queuedWrite) (changed bool) {
	for len(*group) < fullGroup {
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
				w.err = w.apply(t)
			}
			changed = changed || w.err == nil
		}
	}
	return changed
}

// fullGroup is the size at which a commit stops looking for more writes.
const fullGroup = 1024

func (s *Store) takeQueue() []*queuedWrite {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.queue
	s.queue = nil
	return writes
}
