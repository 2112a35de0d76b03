package ratelimit

import (
	"container/heap"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"
)

// A KeyedLeaky is a [Waiter] in memory: a [LeakyBucket] for each key. One key's
// backlog never delays another.
//
// A key is active while it has waiters, and for one gap after a request last
// went. An idle key holds no memory, and one timer serves all the others. While
// maxKeys keys are active, any other is refused with [ErrFull]. Keys are held as
// hashes, as in a [Keyed].
//
// Use [NewKeyedLeaky] to make one: the zero KeyedLeaky refuses everything.
// Goroutines may share it.
type KeyedLeaky struct {
	maxKeys int
	seed    maphash.Seed
	start   time.Time

	mu      sync.Mutex
	pace    pace
	lines   map[uint64]*keyedLine
	agenda  agenda // the same lines
	alarm   alarm
	alarmAt time.Duration // since start; in the past unless the alarm is set
	keptOut uint64
}

type keyedLine struct {
	line
	id    uint64
	due   time.Duration // no later than its first waiter's turn, or than it is idle
	index int           // in the agenda
}

// NewKeyedLeaky returns a limiter that gives each key a queue as c describes,
// and holds at most maxKeys keys.
func NewKeyedLeaky(maxKeys int, c LeakyConfig) (*KeyedLeaky, error) {
	if err := checkMaxKeys(maxKeys); err != nil {
		return nil, err
	}
	p, err := newPace(c)
	if err != nil {
		return nil, err
	}
	k := &KeyedLeaky{maxKeys: maxKeys, seed: maphash.MakeSeed(), start: time.Now(), pace: p, lines: map[uint64]*keyedLine{}}
	k.alarm.wake = k.wake
	return k, nil
}

// Wait blocks until it is the caller's turn among those with this key. It fails
// as [LeakyBucket.Wait] does, and with [ErrFull] if there is no place for the
// key. It does O(log maxKeys) work.
func (k *KeyedLeaky) Wait(ctx context.Context, key string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l, w, err := k.join(ctx, key)
	if w == nil {
		return err
	}
	err = w.await(ctx, func(w *waiter, err error) {
		k.lock()
		defer k.unlock()
		if w.queued {
			l.finish(w, err)
		}
	})
	if err == nil {
		k.mu.Lock()
		k.pace.advance(k.start)
		k.pace.markActive(&l.line)
		k.mu.Unlock()
	}
	return err
}

// Len returns the number of keys that are active.
func (k *KeyedLeaky) Len() int {
	k.lock()
	defer k.unlock()
	return len(k.lines)
}

// KeptOut returns how many calls have been refused for want of a place, and
// not for a full queue. If it grows, maxKeys is too low.
func (k *KeyedLeaky) KeptOut() uint64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.keptOut
}

func (k *KeyedLeaky) join(ctx context.Context, key string) (*keyedLine, *waiter, error) {
	if k.start.IsZero() {
		return nil, nil, errZero
	}
	id := maphash.String(k.seed, key)
	k.lock()
	defer k.unlock()
	l := k.lines[id]
	if l == nil {
		if len(k.lines) == k.maxKeys {
			k.keptOut++
			return nil, nil, errNoPlace
		}
		l = &keyedLine{id: id, due: Never}
		k.lines[id] = l
		heap.Push(&k.agenda, l)
	}
	k.pace.serve(&l.line)
	w, err := k.pace.join(ctx, &l.line)
	k.schedule(l)
	return l, w, err
}

// lock takes the lock, lets go the waiters whose turn has come, and drops the
// lines that have gone idle.
func (k *KeyedLeaky) lock() {
	k.mu.Lock()
	k.pace.advance(k.start)
	for len(k.agenda) > 0 && k.agenda[0].due <= k.pace.now {
		l := k.agenda[0]
		k.pace.serve(&l.line)
		k.schedule(l)
	}
}

// unlock sets the timer and releases the lock.
func (k *KeyedLeaky) unlock() {
	if len(k.agenda) > 0 && k.agenda[0].due != k.alarmAt {
		k.alarmAt = k.agenda[0].due
		k.alarm.set(k.alarmAt - time.Since(k.start))
	}
	k.mu.Unlock()
}

func (k *KeyedLeaky) wake() {
	k.lock()
	k.unlock()
}

// schedule notes when l next needs attention, or drops it if it is idle.
func (k *KeyedLeaky) schedule(l *keyedLine) {
	event := l.idle
	if l.len > 0 {
		event = l.next
	}
	if l.due = k.pace.rate.duration(event); l.due > k.pace.now {
		heap.Fix(&k.agenda, l.index)
		return
	}
	heap.Remove(&k.agenda, l.index)
	delete(k.lines, l.id)

	// Neither a map nor a slice gives back memory by itself.
	const small = 64
	if cap(k.agenda) > small && len(k.agenda) < cap(k.agenda)/4 {
		k.agenda = append(make(agenda, 0, len(k.agenda)), k.agenda...)
		k.lines = maps.Collect(maps.All(k.lines))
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
