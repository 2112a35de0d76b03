package keytable

import (
	"slices"
	"time"
	"weak"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

const (
	smallShard     = 256         // slots, which are not worth giving back
	sparse         = 8           // a shard shrinks when under one slot in this many is needed
	shrinkInterval = time.Second // the least time between looks at a shard
)

// shrinkLater sets the timer of shard i, which is locked, unless the shard is
// small. The timer does not keep the table from being collected.
func (t *Table) shrinkLater(i int, d time.Duration) {
	switch s := &t.shards[i]; {
	case s.slots <= smallShard:
	case s.timer != nil:
		s.timer.Reset(d)
	default:
		table := weak.Make(t)
		s.timer = time.AfterFunc(d, func() {
			if t := table.Value(); t != nil {
				t.shrink(i)
			}
		})
	}
}

// shrink rebuilds shard i if most of its keys have refilled, and otherwise sets
// the timer for when they will have. Keys lie in random order, so it judges by
// the first few slots.
func (t *Table) shrink(i int) {
	s := &t.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	var sample [64]time.Duration
	for j := range min(len(sample), s.slots) {
		sample[j] = s.limits.refilledAt(s.slot(j))
	}
	slices.Sort(sample[:])
	if at, now := sample[len(sample)-len(sample)/sparse], t.Now(); at <= now {
		t.convert(i, newChange(s.limits, s.limits))
	} else if at != rate.Never {
		t.shrinkLater(i, max(at-now, shrinkInterval))
	}
}
