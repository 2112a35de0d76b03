package ratelimit

import (
	"container/heap"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A lineSet holds the active lines of some of the keys of a KeyedLeaky, with a
// lock and a timer of its own.
type lineSet struct {
	start  time.Time
	active *atomic.Int64 // the lines in all the sets

	mu      sync.Mutex
	pace    pace
	lines   map[uint64]*keyedLine
	agenda  agenda // the same lines
	alarm   alarm
	alarmAt atomic.Int64 // the time since start for which the alarm is set, or Never
}

type keyedLine struct {
	line
	id    uint64
	due   time.Duration // no later than its first waiter's turn, or than it is idle
	index int           // in the agenda
}

// lock takes the lock, lets go the waiters whose turn has come, and drops the
// lines that have gone idle.
func (s *lineSet) lock() {
	s.mu.Lock()
	s.pace.advance(s.start)
	for len(s.agenda) > 0 && s.agenda[0].due <= s.pace.now {
		l := s.agenda[0]
		s.pace.serve(&l.line)
		s.schedule(l)
	}
}

// unlock sets the timer and releases the lock.
func (s *lineSet) unlock() {
	if len(s.agenda) == 0 {
		s.alarmAt.Store(int64(Never))
		s.alarm.stop()
	} else if due := s.agenda[0].due; int64(due) != s.alarmAt.Load() {
		s.alarmAt.Store(int64(due))
		s.alarm.set(due - time.Since(s.start))
	}
	s.mu.Unlock()
}

func (s *lineSet) wake() {
	s.lock()
	s.unlock()
}

// add makes a line, which the caller has counted as active and must schedule.
func (s *lineSet) add(id uint64) *keyedLine {
	l := &keyedLine{id: id, due: Never}
	s.lines[id] = l
	heap.Push(&s.agenda, l)
	return l
}

// schedule notes when l next needs attention, or drops it if it is idle.
func (s *lineSet) schedule(l *keyedLine) {
	event := l.idle
	if l.len > 0 {
		event = l.next
	}
	if l.due = s.pace.rate.duration(event); l.due > s.pace.now {
		heap.Fix(&s.agenda, l.index)
		return
	}
	heap.Remove(&s.agenda, l.index)
	delete(s.lines, l.id)
	s.active.Add(-1)

	// Neither a map nor a slice gives back memory by itself.
	const small = 16
	if cap(s.agenda) > small && len(s.agenda) < cap(s.agenda)/4 {
		s.agenda = append(make(agenda, 0, len(s.agenda)), s.agenda...)
		s.lines = maps.Collect(maps.All(s.lines))
	}
}

// An agenda is a heap of lines, with the one that is due soonest first.
type agenda []*keyedLine

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].due < a[j].due }

func (a agenda) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].index, a[j].index = i, j
}

func (a *agenda) Push(x any) {
	l := x.(*keyedLine)
	l.index, *a = len(*a), append(*a, l)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	l := (*a)[last]
	*a = slices.Delete(*a, last, last+1)
	return l
}
