package ratelimit

import (
	"maps"
	"sync/atomic"
	"time"
)

// A cancelLog lets each reservation of a TokenBucket be cancelled only once. The
// bucket allocates nothing for a Reservation, so its copies share no flag.
//
// A place in the bucket is given out again only after a cancellation. So the log
// counts cancellations, and remembers the count at which each place was last given
// up, until its turn has passed. A reservation from before that count is stale.
type cancelLog struct {
	count   atomic.Uint64
	givenUp map[place]uint64
	pruneAt int
}

// A stamp is what a Reservation carries for the cancelLog.
type stamp struct {
	count uint64 // of the log, when the reservation was made
	full  uint64 // the low word of the moment at which it left the bucket full
}

type place struct {
	turn   time.Duration
	tokens int64
	full   uint64
}

// add records a cancellation. It reports false if it is not that booking's first.
func (c *cancelLog) add(b booking, s stamp, now time.Duration) bool {
	p := place{b.turn, b.tokens, s.full}
	if s.count < c.givenUp[p] {
		return false
	}
	if len(c.givenUp) >= c.pruneAt {
		maps.DeleteFunc(c.givenUp, func(old place, _ uint64) bool { return old.turn < now })
		c.givenUp, c.pruneAt = maps.Collect(maps.All(c.givenUp)), 2*len(c.givenUp)+256
	}
	c.givenUp[p] = c.count.Add(1)
	return true
}
