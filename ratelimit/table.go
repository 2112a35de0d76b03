package ratelimit

import (
	"iter"
	"math/bits"
	"time"
)

// A table holds the buckets of many keys. It is a hash table with linear
// probing, in one slice of words without pointers. A key's hash lies beside
// its buckets, so a lookup costs about one cache miss:
//
//	| id | full₀.hi | full₀.lo | full₁.hi | full₁.lo | id | ...
//
// A heap finds the keys that have refilled. For each key that will ever refill,
// it holds at least one time that is not too late. A charge does not touch the
// heap, and a refund adds an earlier time. A time that has become too early, or
// has outlived its key, is put right when it comes due.
type table struct {
	plan    *plan
	words   []uint64
	slots   int
	keys    int
	refills refillHeap
}

// An entry is one slot of a table. It is valid until the table next changes.
type entry []uint64

// id returns the hash of the key, or 0 if the slot is empty.
func (e entry) id() uint64 { return e[0] }

// full returns the moment at which bucket i will be full.
func (e entry) full(i int) ticks { return ticks{e[1+2*i], e[2+2*i]} }

func (e entry) setFull(i int, t ticks) { e[1+2*i], e[2+2*i] = t.hi, t.lo }

// entries yields the entries in words, each of this width, that hold a key.
func entries(words []uint64, width int) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for ; len(words) > 0; words = words[width:] {
			if e := entry(words[:width]); e.id() != 0 && !yield(e) {
				return
			}
		}
	}
}

// newTable returns a table that takes this many keys without growing.
func newTable(p *plan, keys int) table {
	t := table{plan: p}
	if keys > 0 {
		t.resize((keys/3 + 1) * 4)
	}
	return t
}

func (t *table) width() int { return t.plan.width }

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
func (t *table) crowded() bool { return t.keys >= t.slots/4*3 }

// insert adds id with full buckets. The caller must then call schedule.
func (t *table) insert(id uint64) entry {
	if t.crowded() {
		t.resize(max(4, t.slots+t.slots/2))
	}
	e := t.slot(t.probe(id))
	e[0] = id
	t.keys++
	return e
}

// schedule notes when an entry that is new, or has had a refund, will be full.
func (t *table) schedule(e entry) {
	if len(t.refills) < t.slots {
		t.addRefill(e)
		return
	}
	// A quarter of the times or more are spare, which pays for starting afresh.
	t.refills = t.refills[:0]
	for e := range entries(t.words, t.width()) {
		t.addRefill(e)
	}
}

func (t *table) addRefill(e entry) {
	if at := t.plan.refilledAt(e); at != Never {
		t.refills.push(refill{at, e.id()})
	}
}

func (t *table) resize(slots int) {
	old := t.words
	t.slots, t.words = slots, make([]uint64, slots*t.width())
	for e := range entries(old, t.width()) {
		copy(t.slot(t.probe(e.id())), e)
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
	t.keys--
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
		if t.slot(i).id() != id {
			t.refills.pop()
			continue
		}
		if at := t.plan.refilledAt(t.slot(i)); at > now {
			t.refills.replaceFirst(refill{at, id})
			continue
		}
		t.refills.pop()
		t.remove(i)
		return true
	}
	return false
}
