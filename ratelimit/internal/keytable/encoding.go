package keytable

import (
	"cmp"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// Encode saves the debts as of now.
func (t *Table) Encode(f *frame.Writer, now time.Duration) {
	f.Uint64s(t.seed[:])
	f.Uvarint(uint64(len(t.limits.given)))
	for _, limit := range t.limits.given {
		f.Uvarint(uint64(limit.Count))
		f.Uvarint(uint64(limit.Per))
		f.Uvarint(uint64(limit.Burst))
	}
	// A saved entry is one whose clock was at 0 when it was saved.
	c := newChange(t.limits, t.limits)
	var copied, saved []uint64
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		copied = append(copied[:0], s.words...)
		s.mu.Unlock()

		saved = saved[:0]
		for e := range entries(copied, t.limits.width) {
			saved = c.carry(saved, e, now, 0)
		}
		if len(saved) > 0 {
			f.Uvarint(uint64(len(saved) / t.limits.width))
			f.Uint64s(saved)
		}
	}
	f.Uvarint(0)
}

// Decode returns a table with the limits and maxKeys of t, and with the saved
// keys, whose buckets have refilled for the time elapsed. If more than maxKeys of
// them are in debt, it keeps those whose debts are deepest.
func (t *Table) Decode(f *frame.Reader, elapsed, now time.Duration) *Table {
	loaded := New(t.start, t.maxKeys, t.limits)
	f.Uint64s(loaded.seed[:])
	saved := readLimits(f)
	if f.Err() != nil {
		return nil
	}
	// The keys come in the order of their hashes, which would crowd one end of
	// a growing table. So each shard is built afterwards, at its final size.
	var shards [shardCount][]uint64
	c, e := newChange(saved, t.limits), make(entry, saved.width)
	for count := f.Uvarint(); count > 0; count = f.Uvarint() {
		for ; count > 0 && f.Err() == nil; count-- {
			if f.Uint64s(e); e.id() == 0 {
				f.Corruptf("a key's hash is 0")
			}
			words := &shards[e.id()%shardCount]
			*words = c.carry(*words, e, elapsed, now)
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
		shards[i] = nil
	}
	return loaded
}

// dropExcess empties all the entries in shards but the maxKeys that refill last.
// Of those that refill together, or never, it keeps those that have used the most.
func (t *Table) dropExcess(shards [][]uint64) {
	l, keys := t.limits, 0
	for _, words := range shards {
		keys += len(words) / l.width
	}
	if int64(keys) <= t.maxKeys {
		return
	}
	all := make([]entry, 0, keys)
	for _, words := range shards {
		all = slices.AppendSeq(all, entries(words, l.width))
	}
	slices.SortFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(l.refilledAt(b), l.refilledAt(a)), slices.Compare(b[1:], a[1:]))
	})
	for _, e := range all[t.maxKeys:] {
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
