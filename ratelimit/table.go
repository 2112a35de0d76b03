package ratelimit

import (
	"math/bits"
	"time"
)

// A table holds the buckets of many keys. It is a hash table with linear
// probing, in one slice of words without pointers. A key's hash lies beside
// its buckets, so a lookup costs about one cache miss:
//
//	| id | full₀.hi | full₀.lo | full₁.hi | full₁.lo | id | ...
//
// A heap finds the keys that have refilled. Charging a key does not touch the
// heap, so the time there may be too early. It is put right when it comes due.
type table struct {
	rates   []rate
	words   []uint64
	slots   int
	refills refillHeap // one for each key
}

// An entry is one slot of a table. It is valid until the table next changes.
type entry []uint64

// id returns the hash of the key, or 0 if the slot is empty.
func (e entry) id() uint64 { return e[0] }

// full returns the moment at which bucket i will be full.
func (e entry) full(i int) ticks { return ticks{e[1+2*i], e[2+2*i]} }

func (e entry) setFull(i int, t ticks) { e[1+2*i], e[2+2*i] = t.hi, t.lo }

func (t *table) width() int { return 1 + 2*len(t.rates) }

func (t *table) slot(i int) entry {
	w := t.width()
	return t.words[i*w : i*w+w]
}

// home returns the slot at which the search for id starts. It depends on the
// high bits of id, as the low ones chose the shard.
func (t *table) home(id uint64) int {
	i, _ := bits.Mul64(id, uint64(t.slots))
	return int(i)
}

func (t *table) next(i int) int {
	if i+1 == t.slots {
		return 0
	}
	return i + 1
}

// probe returns the slot that holds id, or the empty one where it would go.
func (t *table) probe(id uint64) int {
	w := t.width()
	for i := t.home(id); ; i = t.next(i) {
		if got := t.words[i*w]; got == id || got == 0 {
			return i
		}
	}
}

// find returns the entry of id, or nil.
func (t *table) find(id uint64) entry {
	if t.slots == 0 {
		return nil
	}
	if e := t.slot(t.probe(id)); e.id() == id {
		return e
	}
	return nil
}

// crowded reports whether one more key would make the table grow.
func (t *table) crowded() bool { return len(t.refills) >= t.slots/4*3 }

// insert adds id with full buckets. The caller must then call schedule.
func (t *table) insert(id uint64) entry {
	if t.crowded() {
		t.grow()
	}
	e := t.slot(t.probe(id))
	e[0] = id
	return e
}

// schedule notes when a new entry will have refilled.
func (t *table) schedule(e entry) { t.refills.push(refill{t.refilledAt(e), e.id()}) }

func (t *table) grow() {
	old, w := t.words, t.width()
	t.slots = max(4, t.slots+t.slots/2)
	t.words = make([]uint64, t.slots*w)
	for ; len(old) > 0; old = old[w:] {
		if e := entry(old[:w]); e.id() != 0 {
			copy(t.slot(t.probe(e.id())), e)
		}
	}
}

// remove empties slot gap, and moves back the entries that had probed past it.
func (t *table) remove(gap int) {
	behind := func(from, to int) int {
		if from > to {
			return to - from + t.slots
		}
		return to - from
	}
	for i := t.next(gap); t.slot(i).id() != 0; i = t.next(i) {
		if e := t.slot(i); behind(t.home(e.id()), i) >= behind(gap, i) {
			copy(t.slot(gap), e)
			gap = i
		}
	}
	clear(t.slot(gap))
}

// refilledAt returns the time at which all the buckets of e are full.
func (t *table) refilledAt(e entry) time.Duration {
	var at time.Duration
	for i := range t.rates {
		at = max(at, t.rates[i].duration(e.full(i)))
	}
	return at
}

// earliest returns a time before which no key refills.
func (t *table) earliest() time.Duration {
	if len(t.refills) == 0 {
		return Never
	}
	return t.refills[0].at
}

// dropRefilled removes one key whose buckets are all full, if there is one.
func (t *table) dropRefilled(now time.Duration) bool {
	for len(t.refills) > 0 && t.refills[0].at <= now {
		id := t.refills[0].id
		i := t.probe(id)
		if at := t.refilledAt(t.slot(i)); at > now {
			t.refills.replaceFirst(refill{at, id})
			continue
		}
		t.refills.pop()
		t.remove(i)
		return true
	}
	return false
}
