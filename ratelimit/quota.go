package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// recheck is how often a Quota reads the wall clock. In between it goes by the
// monotonic clock alone, which costs half as much to read.
const recheck = time.Second

// clockSlack is how far a clock may step back into the period before, and leave
// the present one running. Otherwise a small correction would start it twice.
const clockSlack = time.Minute

// A Quota is a [Limiter] that gives each key a count of tokens for each hour,
// day, week or month of the calendar. Nothing comes back during a period, so
// "1,000 a day" admits 1,000 between one midnight and the next, where a token
// bucket admits up to 1,999. At the end every key starts afresh: neither spare
// tokens nor an overdraft carry over.
//
// It follows a change of the system's clock within a second. A clock that is
// set back forgives nothing: what was used stays used, until the end of the period
// that the clock then shows.
//
// It holds keys as a [Keyed] does, at the same costs, but a key keeps its place
// to the end of the period. So maxKeys must cover all the clients of a period.
//
// Use [NewQuota] to make one: the zero Quota refuses everything.
// Goroutines may share it.
type Quota struct {
	byPointer
	used   *Keyed // buckets that never refill, and are cleared with each period
	period Period
	zone   *time.Location

	mu  sync.Mutex
	end time.Time // of the period, by the wall clock

	// These are times on the clock of the table.
	endAt   atomic.Int64 // end
	checkAt atomic.Int64 // when to read the wall clock next; no later than endAt
}

// NewQuota returns a limiter that gives each key count tokens in each period,
// by the calendar of zone, and holds at most maxKeys keys.
func NewQuota(maxKeys int, count int64, p Period, zone *time.Location) (*Quota, error) {
	switch {
	case count <= 0:
		return nil, fmt.Errorf("ratelimit: count %d is not positive", count)
	case !p.valid():
		return nil, fmt.Errorf("ratelimit: period %d is not Hour, Day, Week or Month", int(p))
	case zone == nil:
		return nil, errors.New("ratelimit: the zone is nil; give one, such as time.UTC")
	}
	used, err := NewKeyed(maxKeys, Limit{Burst: count})
	if err != nil {
		return nil, err
	}
	return &Quota{used: used, period: p, zone: zone}, nil
}

// Take takes n tokens from what key has left in this period, if it has that
// many. An n of 0 reads the quota and changes nothing. It is an error if n is
// negative, or above the count ([ErrTooLarge]). A refusal lasts to the end of
// the period, as does that of a key for which there is no place.
func (q *Quota) Take(_ context.Context, key string, n int64) (d Decision, err error) {
	err = q.ask(&d, key, taking(n))
	return d, err
}

// Peek describes what key has left, and takes nothing. OK and RetryAfter are
// those that a request for one token would get.
func (q *Quota) Peek(_ context.Context, key string) (d Decision, err error) {
	err = q.ask(&d, key, peeking)
	return d, err
}

// Adjust charges n tokens to key in this period, even if it has fewer left.
// A negative n refunds, but no more than the key has used. A charge fails with
// [ErrFull] if the key needs a place and there is none.
func (q *Quota) Adjust(_ context.Context, key string, n int64) error {
	return q.ask(new(Decision), key, adjusting(n))
}

// Reset gives key its whole count again.
func (q *Quota) Reset(_ context.Context, key string) error {
	return q.ask(new(Decision), key, keytable.Reset)
}

// Len returns the number of keys that have used tokens in this period.
func (q *Quota) Len() int {
	if q.isZero() {
		return 0
	}
	q.check()
	return q.used.Len()
}

// KeptOut returns how many calls have been refused because all maxKeys places were
// taken, and not for being over the quota. If it grows, maxKeys is too low.
func (q *Quota) KeptOut() uint64 { return q.used.KeptOut() }

func (q *Quota) isZero() bool { return q == nil || q.used == nil }

func (q *Quota) ask(d *Decision, key string, r rate.Request) error {
	if q.isZero() {
		return errZero
	}
	t := q.used.table.Load()
	id, now := t.ID(key), t.Now()
	if int64(now) >= q.checkAt.Load() {
		q.check()
	}
	// What the buckets say will never happen, happens at the end of the period.
	left := time.Duration(q.endAt.Load()) - now
	err := apply(d, t, id, now, r)
	d.RetryAfter, d.ResetAfter = min(d.RetryAfter, left), min(d.ResetAfter, left)
	return err
}

// check calls followClock, and returns the end of the period.
func (q *Quota) check() time.Time {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.followClock()
	return q.end
}

// followClock reads the wall clock, and starts a new period if it is time. If the
// end is that of a later period or of another zone, it becomes that of this one.
func (q *Quota) followClock() {
	t := time.Now()
	ended := !t.Before(q.end)
	if ended {
		q.used.table.Load().Clear()
	}
	if ended || !q.period.End(t.Add(clockSlack).In(q.zone)).Equal(q.end) {
		q.end = q.period.End(t.In(q.zone))
	}
	now := q.used.table.Load().Clock(t)
	left := min(q.end.Sub(t), Never-now)
	q.endAt.Store(int64(now + left))
	q.checkAt.Store(int64(now + min(left, recheck)))
}
