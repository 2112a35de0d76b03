package ratelimit

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
)

// A leakyShard holds the active queues of some of the keys of a KeyedLeaky,
// with a lock and a timer of its own.
type leakyShard struct {
	start  time.Time
	active *atomic.Int64 // the queues in all the shards

	mu        sync.Mutex
	pacer     pacer
	queues    map[uint64]*keyedQueue
	deadlines keytable.Heap // when each queue is due, and some times that no longer apply
	alarm     alarm
	alarmAt   atomic.Int64 // the time since start for which the alarm is set, or Never
}

type keyedQueue struct {
	leakyQueue
	due time.Duration // no later than its first waiter's turn, or than it is idle
}

// lock takes the lock, lets go the waiters whose turn has come, and drops the
// queues that have gone idle.
func (s *leakyShard) lock() {
	s.mu.Lock()
	s.pacer.advance(s.start)
	for s.deadlines.Earliest() <= s.pacer.now {
		d := s.deadlines[0]
		s.deadlines.Pop()
		if q := s.queues[d.ID]; q != nil && q.due == d.At {
			q.due = Never
			s.pacer.serve(&q.leakyQueue)
			s.schedule(d.ID, q)
		}
	}
}

// unlock sets the timer and releases the lock.
func (s *leakyShard) unlock() {
	if due := s.deadlines.Earliest(); int64(due) != s.alarmAt.Load() {
		s.alarmAt.Store(int64(due))
		if due != Never {
			due -= time.Since(s.start)
		}
		s.alarm.set(due)
	}
	s.mu.Unlock()
}

func (s *leakyShard) wake() {
	s.lock()
	s.unlock()
}

// schedule notes when q next needs attention, or drops it if it is idle.
func (s *leakyShard) schedule(id uint64, q *keyedQueue) {
	event := q.idle
	if q.len > 0 {
		event = q.next
	}
	if due := s.pacer.rate.Duration(event); due > s.pacer.now {
		if due < q.due {
			q.due = due
			s.deadlines.Push(keytable.Deadline{At: due, ID: id})
		}
		return
	}
	delete(s.queues, id)
	s.active.Add(-1)

	// Neither a map nor a slice gives back memory by itself.
	const small = 16
	if cap(s.deadlines) > small && len(s.deadlines) < cap(s.deadlines)/4 {
		s.deadlines = append(keytable.Heap(nil), s.deadlines...)
		s.queues = maps.Collect(maps.All(s.queues))
	}
}
