package keytable

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// Encode saves the debts as of now, and the backlogs if the format has them.
func (t *Table) Encode(f *frame.Writer, now time.Duration, withBacklogs bool) {
	f.Uint64s(t.seed[:])
	f.Uvarint(uint64(len(t.limits.given)))
	for _, limit := range t.limits.given {
		f.Uvarint(uint64(limit.Count))
		f.Uvarint(uint64(limit.Per))
		f.Uvarint(uint64(limit.Burst))
	}
	// A saved entry is one whose clock was at 0 when it was saved.
	c := newChange(t.limits, t.limits)
	var copied, saved batch
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		copied = batch{append(copied.words[:0], s.words...), maps.Clone(s.backlogs)}
		s.mu.Unlock()

		saved = batch{words: saved.words[:0]}
		for e := range entries(copied.words, t.limits.width) {
			c.carry(&saved, e, copied.backlogs[e.id()], now, 0)
		}
		if len(saved.words) > 0 {
			f.Uvarint(uint64(len(saved.words) / t.limits.width))
			if withBacklogs {
				writeBacklogs(f, saved.backlogs)
			}
			f.Uint64s(saved.words)
		}
	}
	f.Uvarint(0)
}

func writeBacklogs(f *frame.Writer, all backlogs) {
	f.Uvarint(uint64(len(all)))
	for _, id := range slices.Sorted(maps.Keys(all)) {
		b, padded := all[id], uint64(0)
		if b.padded {
			padded = 1
		}
		f.Uint64s([]uint64{id, uint64(b.lastTurn), uint64(b.tokens), padded})
	}
}

func readBacklogs(f *frame.Reader) (all backlogs) {
	var w [4]uint64
	for n := f.Uvarint(); n > 0 && f.Err() == nil; n-- {
		if f.Uint64s(w[:]); max(w[1], w[2]) > math.MaxInt64 || w[3] > 1 {
			f.Corruptf("a key's reservations are out of range")
		}
		all.put(w[0], backlog{time.Duration(w[1]), int64(w[2]), w[3] == 1})
	}
	return all
}

// Decode returns a table with the limits and maxKeys of t, and with the saved
// keys, whose buckets have refilled for the time elapsed. If more than maxKeys of
// them are in debt, it keeps those whose debts are deepest.
func (t *Table) Decode(f *frame.Reader, elapsed, now time.Duration, withBacklogs bool) *Table {
	loaded := New(t.start, t.maxKeys, t.limits)
	f.Uint64s(loaded.seed[:])
	saved := readLimits(f)
	if f.Err() != nil {
		return nil
	}
	// The keys come in the order of their hashes, which would crowd one end of
	// a growing table. So each shard is built afterwards, at its final size.
	var shards [shardCount]batch
	c, e := newChange(saved, t.limits), make(entry, saved.width)
	for count := f.Uvarint(); count > 0; count = f.Uvarint() {
		var reserved backlogs
		if withBacklogs {
			reserved = readBacklogs(f)
		}
		for ; count > 0 && f.Err() == nil; count-- {
			if f.Uint64s(e); e.id() == 0 {
				f.Corruptf("a key's hash is 0")
			}
			c.carry(&shards[e.id()%shardCount], e, reserved[e.id()], elapsed, now)
		}
	}
	t.dropExcess(shards[:])
	for i := range shards {
		s := &loaded.shards[i]
		s.mu.Lock()
		s.advance(now)
		if !loaded.rebuild(i, t.limits, shards[i]) {
			f.Corruptf("a key is saved twice")
		}
		s.mu.Unlock()
		shards[i] = batch{}
	}
	return loaded
}

// dropExcess empties all the entries in shards but the maxKeys that refill last.
// Of those that refill together, or never, it keeps those that have used the most.
func (t *Table) dropExcess(shards []batch) {
	l, keys := t.limits, 0
	for _, s := range shards {
		keys += len(s.words) / l.width
	}
	if int64(keys) <= t.maxKeys {
		return
	}
	all := make([]entry, 0, keys)
	for _, s := range shards {
		all = slices.AppendSeq(all, entries(s.words, l.width))
	}
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(l.refilledAt(b), l.refilledAt(a)), slices.Compare(b[1:], a[1:]))
	})
	for _, e := range all[t.maxKeys:] {
		delete(shards[e.id()%shardCount].backlogs, e.id())
		clear(e)
	}
}

// Succeed makes t ready to take the place of old, the table that decoded it.
// It takes over the count of keys kept out, and any change of limits since.
func (t *Table) Succeed(old *Table) {
	t.keptOut.Store(old.KeptOut())
	if t.limits != old.limits {
		t.SetLimits(old.limits)
	}
}

func readLimits(f *frame.Reader) *Limits {
	var given []rate.Limit
	for n := f.Uvarint(); n > 0 && f.Err() == nil; n-- {
		given = append(given, rate.Limit{Count: int64(f.Uvarint()), Per: time.Duration(f.Uvarint()), Burst: int64(f.Uvarint())})
	}
	l, err := NewLimits(given)
	if err != nil {
		f.Corruptf("the saved limits are not valid: %v", err)
	}
	return l
}
