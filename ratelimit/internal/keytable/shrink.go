package keytable

import (
	"math"
	"time"
	"weak"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

const (
	smallShard     = 256         // slots, which are not worth giving back
	sparse         = 8           // a shard shrinks when under one slot in this many is needed
	shrinkInterval = time.Second // the least time between looks at a shard
)

// shrinkLater sets the timer of shard i, which is locked, to drop the next keys
// that refill. The timer does not keep the table from being collected.
func (t *Table) shrinkLater(i int) {
	s := &t.shards[i]
	d := max(s.refills.Earliest()-s.now, shrinkInterval)
	switch {
	case s.slots <= smallShard || s.refills.Earliest() == rate.Never:
	case s.timer != nil:
		s.timer.Reset(d)
	default:
		table := weak.Make(t)
		s.timer = time.AfterFunc(d, func() {
			if t := table.Value(); t != nil {
				t.release(i, t.Now(), math.MaxInt)
			}
		})
	}
}

// release drops up to limit refilled keys from shard i, and shrinks it if few are left.
func (t *Table) release(i int, now time.Duration, limit int) {
	s := &t.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	now = s.advance(now)
	for ; limit > 0 && s.dropRefilled(now); limit-- {
		t.entries.Add(-1)
	}
	if s.slots > smallShard && s.keys < s.slots/sparse {
		t.convert(i, newChange(s.limits, s.limits))
	}
	t.shrinkLater(i)
	t.publish(i)
}
