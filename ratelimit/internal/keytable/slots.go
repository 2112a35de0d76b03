package keytable

import (
	"iter"
	"math/bits"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A hashTable holds the keys of one shard. The package comment has its layout.
type hashTable struct {
	limits  *Limits
	words   []uint64
	slots   int
	keys    int
	refills Heap // each key is in debt until its deadline, at least

	backlogs backlogs
}

// An entry is one slot of a table. It is valid until the table next changes.
type entry []uint64

// id returns the hash of the key, or 0 if the slot is empty.
func (e entry) id() uint64 { return e[0] }

// full returns the moment at which bucket i will be full.
func (e entry) full(i int) rate.Ticks { return rate.Ticks{Hi: e[1+2*i], Lo: e[2+2*i]} }

func (e entry) setFull(i int, t rate.Ticks) { e[1+2*i], e[2+2*i] = t.Hi, t.Lo }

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

func (t *hashTable) width() int { return t.limits.width }

func (t *hashTable) slot(i int) entry {
	w := t.width()
	return t.words[i*w : i*w+w]
}

// home returns the slot at which the search for id starts. It depends on the
// high bits of id, as the low ones chose the shard.
func (t *hashTable) home(id uint64) int {
	i, _ := bits.Mul64(id, uint64(t.slots))
	return int(i)
}

func (t *hashTable) next(i int) int {
	if i+1 == t.slots {
		return 0
	}
	return i + 1
}

// probe returns the slot that holds id, or the empty one where it would go.
func (t *hashTable) probe(id uint64) int {
	w := t.width()
	for i := t.home(id); ; i = t.next(i) {
		if got := t.words[i*w]; got == id || got == 0 {
			return i
		}
	}
}

// find returns the entry of id, or nil.
func (t *hashTable) find(id uint64) entry {
	if t.slots == 0 {
		return nil
	}
	if e := t.slot(t.probe(id)); e.id() == id {
		return e
	}
	return nil
}

// crowded reports whether one more key would make the table grow.
func (t *hashTable) crowded() bool { return t.keys >= t.slots/4*3 }

// insert adds id with full buckets. The caller must then call schedule.
func (t *hashTable) insert(id uint64) entry {
	if t.crowded() {
		t.resize(max(4, t.slots+t.slots/2))
	}
	e := t.slot(t.probe(id))
	e[0] = id
	t.keys++
	return e
}

// schedule notes when an entry that is new, or has had a refund, will be full.
func (t *hashTable) schedule(e entry) {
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

func (t *hashTable) addRefill(e entry) {
	if at := t.limits.refilledAt(e); at != rate.Never {
		t.refills.Push(Deadline{at, e.id()})
	}
}

func (t *hashTable) resize(slots int) {
	old := t.words
	t.slots, t.words = slots, make([]uint64, slots*t.width())
	for e := range entries(old, t.width()) {
		copy(t.slot(t.probe(e.id())), e)
	}
}

// remove empties slot gap, and moves back the entries that had probed past it.
func (t *hashTable) remove(gap int) {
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

// dropRefilled removes one key whose buckets are all full, if there is one.
func (t *hashTable) dropRefilled(now time.Duration) bool {
	for t.refills.Earliest() <= now {
		id := t.refills[0].ID
		i := t.probe(id)
		if t.slot(i).id() != id {
			t.refills.Pop()
			continue
		}
		if at := t.limits.refilledAt(t.slot(i)); at > now {
			t.refills.replaceFirst(Deadline{at, id})
			continue
		}
		t.refills.Pop()
		t.remove(i)
		delete(t.backlogs, id)
		return true
	}
	return false
}
