package keytable

import (
	"fmt"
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

// Decode returns a table with the limits and size of t and the saved keys, whose
// buckets have refilled for the time elapsed. Unless keep is set, it only checks
// the keys. It reads f to its end.
func (t *Table) Decode(f *frame.Reader, elapsed, now time.Duration, keep bool) (*Table, error) {
	var s seed
	f.Uint64s(s[:])
	saved, err := readLimits(f, len(t.limits.given))
	if err != nil {
		return nil, err
	}
	// The keys come in the order of their hashes, which would crowd one end of
	// a growing table. So each table is built at its final size.
	var shards [shardCount][]uint64
	var keys int64
	c, e := newChange(saved, t.limits), make(entry, saved.width)
	for count := f.Uvarint(); count > 0; count = f.Uvarint() {
		for ; count > 0 && f.Err() == nil; count-- {
			if f.Uint64s(e); e.id() == 0 {
				f.Corruptf("a key's hash is 0")
			} else if keep && f.Err() == nil {
				words := &shards[e.id()%shardCount]
				before := len(*words)
				if *words = c.carry(*words, e, elapsed, now); len(*words) > before {
					keys++
				}
			}
			if keys > t.maxKeys {
				return nil, fmt.Errorf("ratelimit: more than maxKeys %d of the saved keys are in debt", t.maxKeys)
			}
		}
	}
	loaded := New(t.start, t.maxKeys, t.limits)
	loaded.seed = s
	for i, words := range shards {
		loaded.shards[i].advance(now)
		if !loaded.rebuild(i, t.limits, words) {
			f.Corruptf("a key is saved twice")
		}
		shards[i] = nil
	}
	return loaded, f.Finish()
}

func readLimits(f *frame.Reader, want int) (*Limits, error) {
	if got := f.Uvarint(); f.Err() == nil && got != uint64(want) {
		return nil, fmt.Errorf("ratelimit: the saved number of limits is %d, and this limiter has %d", got, want)
	}
	limits := make([]rate.Limit, want)
	for i := range limits {
		limits[i] = rate.Limit{Count: int64(f.Uvarint()), Per: time.Duration(f.Uvarint()), Burst: int64(f.Uvarint())}
	}
	l, err := NewLimits(limits)
	if err != nil {
		f.Corruptf("a saved limit is not valid: %v", err)
	}
	return l, f.Err()
}
