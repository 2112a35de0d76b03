package ratelimit

import (
	"container/heap"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A leakyShard holds the active queues of some of the keys of a KeyedLeaky,
// with a lock and a timer of its own.
type leakyShard struct {
	start  time.Time
	active *atomic.Int64 // the queues in all the shards

	mu        sync.Mutex
	pacer     pacer
	queues    map[uint64]*keyedQueue
	deadlines deadlineHeap // the same queues
	alarm     alarm
	alarmAt   atomic.Int64 // the time since start for which the alarm is set, or Never
}

type keyedQueue struct {
	leakyQueue
	id    uint64
	due   time.Duration // no later than its first waiter's turn, or than it is idle
	index int           // in the deadline heap
}

// lock takes the lock, lets go the waiters whose turn has come, and drops the
// queues that have gone idle.
func (s *leakyShard) lock() {
	s.mu.Lock()
	s.pacer.advance(s.start)
	for len(s.deadlines) > 0 && s.deadlines[0].due <= s.pacer.now {
		q := s.deadlines[0]
		s.pacer.serve(&q.leakyQueue)
		s.schedule(q)
	}
}

// unlock sets the timer and releases the lock.
func (s *leakyShard) unlock() {
	if len(s.deadlines) == 0 {
		s.alarmAt.Store(int64(Never))
		s.alarm.stop()
	} else if due := s.deadlines[0].due; int64(due) != s.alarmAt.Load() {
		s.alarmAt.Store(int64(due))
		s.alarm.set(due - time.Since(s.start))
	}
	s.mu.Unlock()
}

func (s *leakyShard) wake() {
	s.lock()
	s.unlock()
}

// add makes a queue, which the caller has counted as active and must schedule.
func (s *leakyShard) add(id uint64) *keyedQueue {
	q := &keyedQueue{id: id, due: Never}
	s.queues[id] = q
	heap.Push(&s.deadlines, q)
	return q
}

// schedule notes when q next needs attention, or drops it if it is idle.
func (s *leakyShard) schedule(q *keyedQueue) {
	event := q.idle
	if q.len > 0 {
		event = q.next
	}
	if q.due = s.pacer.rate.Duration(event); q.due > s.pacer.now {
		heap.Fix(&s.deadlines, q.index)
		return
	}
	heap.Remove(&s.deadlines, q.index)
	delete(s.queues, q.id)
	s.active.Add(-1)

	// Neither a map nor a slice gives back memory by itself.
	const small = 16
	if cap(s.deadlines) > small && len(s.deadlines) < cap(s.deadlines)/4 {
		s.deadlines = append(make(deadlineHeap, 0, len(s.deadlines)), s.deadlines...)
		s.queues = maps.Collect(maps.All(s.queues))
	}
}

// A deadlineHeap holds queues, with the one that is due soonest first.
type deadlineHeap []*keyedQueue

func (h deadlineHeap) Len() int           { return len(h) }
func (h deadlineHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h deadlineHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *deadlineHeap) Push(x any) {
	q := x.(*keyedQueue)
	q.index, *h = len(*h), append(*h, q)
}

func (h *deadlineHeap) Pop() any {
	last := len(*h) - 1
	q := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return q
}
