package keytable

import (
	"math"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// Reset is the request that fills every bucket of a key, and forgets its backlog.
var Reset = rate.Request{Charge: math.MinInt64}

// A backlog describes the reservations of a key whose last turn is still to come.
// Few keys have one, so it lies in a map and not in the entry.
type backlog struct {
	lastTurn time.Duration
	tokens   int64 // reserved since the key last had no backlog
	padded   bool  // a bucket's debt includes time spent waiting for a turn, which is not owed
}

// backlogs holds backlogs by id. One whose last turn has come counts as none.
type backlogs map[uint64]backlog

func (m *backlogs) put(id uint64, b backlog) {
	if *m == nil {
		*m = backlogs{}
	}
	(*m)[id] = b
}

// A Booking is what Cancel needs to undo a reservation.
type Booking struct {
	limits            *Limits
	before, after     entry
	previous, backlog backlog
}

// applyInOrder is [Limits.apply] for a request that may find a backlog, or start one.
// It returns a Booking if it gave q a later turn.
func (t *hashTable) applyInOrder(d *rate.Decision, e entry, now time.Duration, q rate.Request) *Booking {
	l, b := t.limits, t.backlogs[e.id()]
	if b.lastTurn <= now || q == Reset {
		delete(t.backlogs, e.id())
		b = backlog{}
	}
	var wait time.Duration
	if q.Need > 0 {
		wait = max(b.lastTurn-now, l.delay(e, now, q.Need, 0))
	}
	switch {
	case q.Charge < 0 && b.tokens > 0:
		l.refundBehind(b, e, -q.Charge)
		q.Charge = 0
	case wait > 0 && wait <= q.MaxWait:
		d.OK, d.RetryAfter = true, wait
		return t.book(b, e, now, wait, q.Charge)
	}
	l.apply(d, e, now, q, wait)
	return nil
}

// book charges n tokens as of their turn, which is wait from now. A bucket that
// would be full before then must not gain them back before they are used.
func (t *hashTable) book(b backlog, e entry, now, wait time.Duration, n int64) *Booking {
	booking := &Booking{limits: t.limits, before: slices.Clone(e), previous: b}
	b.lastTurn, b.tokens = now+wait, b.tokens+min(n, math.MaxInt64-b.tokens)
	for i := range t.limits.rates {
		r, full := &t.limits.rates[i], e.full(i)
		if turn := r.At(b.lastTurn); full.Less(turn) && r.Delay(full.Minus(r.At(now)), n) < wait {
			full, b.padded = turn, true
		}
		e.setFull(i, full.Max(r.At(now)).Plus(r.Cost(n)))
	}
	t.backlogs.put(e.id(), b)
	booking.after, booking.backlog = slices.Clone(e), b
	return booking
}

// refundBehind gives back n tokens, but none that the reservations in b may need:
// at the last turn, each bucket must still lack their tokens, or else be empty.
func (l *Limits) refundBehind(b backlog, e entry, n int64) {
	for i := range l.rates {
		r, full := &l.rates[i], e.full(i)
		least := r.At(b.lastTurn).Plus(r.Cost(min(b.tokens, r.Burst)))
		e.setFull(i, full.Minus(r.Cost(n)).Max(least).Min(full))
	}
}

// Cancel undoes a booking, unless its turn has passed or its key has changed since.
func (t *Table) Cancel(b *Booking) {
	id := b.after.id()
	i := int(id % shardCount)
	s := &t.shards[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.find(id)
	unchanged := slices.Equal(s.limits.given, b.limits.given) && slices.Equal(e, b.after) && s.backlogs[id] == b.backlog
	if unchanged && t.Now() <= b.backlog.lastTurn {
		copy(e, b.before)
		s.backlogs.put(id, b.previous)
		s.schedule(e)
		t.publish(i)
	}
}
