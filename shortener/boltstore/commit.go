package boltstore

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
)

// A write is one caller's part of a commit.
type write struct {
	ctx   context.Context
	apply func(*txn) error // an error refuses this write alone
	err   error
	done  chan struct{} // closed once err is final
}

// update queues a write and waits for a commit to carry it. If no commit is
// under way, the caller makes one. After ctx is done, apply may still be running.
func (s *Store) update(ctx context.Context, apply func(*txn) error) error {
	if err := s.ready(ctx); err != nil {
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

	if err := s.checkUnchanged(tx); err != nil {
		return err
	}
	t := newTxn(tx, s.stamp, &s.log)
	owed := 0
	if s.log.owed >= s.log.stepBytes() {
		owed, s.log.owed = s.log.owed, 0 // even if this fails, so that a smaller commit is tried next
		if err := t.file(owed); err != nil {
			return err
		}
	}
	if changed := s.applyQueue(t, group); !changed && owed == 0 {
		return nil
	}

	id, size := uint64(tx.ID()), tx.Size()
	if t.stamp.Commit != unsure {
		t.stamp.Commit = id
	}
	if err := putStamp(t.meta, t.stamp); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		s.distrust(err)
		return err
	}
	s.lastCommit, s.stamp = id, t.stamp
	s.log.publish(t)
	return s.checkPath(size)
}

// applyQueue applies queued writes, adds them to *group, and reports whether
// any was accepted.
func (s *Store) applyQueue(t *txn, group *[]*write) (changed bool) {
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

func (s *Store) takeQueue() []*write {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.queue
	s.queue = nil
	return writes
}

// noChange is a write that only makes a commit happen.
func noChange(*txn) error { return nil }

// fileLog files every write that had returned when it was called.
func (s *Store) fileLog(ctx context.Context) error {
	_, end := s.log.serials()
	for {
		if start, _ := s.log.serials(); start >= end {
			return nil
		}
		if err := s.update(ctx, func(t *txn) error { return t.file(4 * s.log.stepBytes()) }); err != nil {
			return err
		}
	}
}
