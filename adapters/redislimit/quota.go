package redislimit

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

var errOffCalendar = errors.New("the clock of Redis is not where it was a moment ago")

// A Quota is a [ratelimit.Quota] whose counts are in Redis. Quotas with the same
// prefix and period share what each key has used, so a change of count or zone
// forgives nothing. Its calls cost and fail as those of a [Limiter] do.
//
// Use [NewQuota] to make one: the zero Quota fails. Goroutines may share it.
type Quota struct {
	backend *backend
	prefix  string // the caller's, and then the period
	count   int64
	period  ratelimit.Period
	zone    *time.Location

	skew     atomic.Int64 // the clock of Redis less ours, as last seen
	calendar atomic.Pointer[calendar]
}

// A calendar tells the script, which knows no time zones, when periods end.
type calendar struct {
	hour   time.Time // it covers this hour, and one on either side
	packed []byte
}

// NewQuota returns a limiter that gives each key count tokens in each period, by
// the calendar of zone. The count may be up to 2^52. The other arguments are
// those of [New].
//
// The clock of Redis decides the period. If this machine's clock is over an hour from
// it, the first call takes a second round trip to learn the difference.
func NewQuota(client redis.Scripter, prefix string, outage Outage, count int64, p ratelimit.Period, zone *time.Location) (*Quota, error) {
	backend, err := newBackend(client, prefix, outage)
	if err != nil {
		return nil, err
	}
	if _, err := ratelimit.NewQuota(1, count, p, zone); err != nil {
		return nil, fmt.Errorf("redislimit: %w", err)
	}
	if count > maxQuota {
		return nil, fmt.Errorf("redislimit: count %d is above 2^52", count)
	}
	return &Quota{backend: backend, prefix: prefix + p.String() + ":", count: count, period: p, zone: zone}, nil
}

// Take takes n tokens from what key has left in this period, if it has that
// many. An n of 0 reads the quota and changes nothing.
func (q *Quota) Take(ctx context.Context, key string, n int64) (ratelimit.Decision, error) {
	if err := q.backend.checkTokens(n, q.count); err != nil {
		return ratelimit.Decision{}, err
	}
	return q.backend.decide(ctx, key, n, func() (ratelimit.Decision, error) { return q.ask(ctx, key, n, n) })
}

// Peek describes what key has left, and takes nothing. OK and RetryAfter are
// those that a request for one token would get.
func (q *Quota) Peek(ctx context.Context, key string) (ratelimit.Decision, error) {
	return q.backend.peek(ctx, key, func() (ratelimit.Decision, error) { return q.ask(ctx, key, 1, 0) })
}

// Adjust charges n tokens to key in this period, even if it has fewer left, up
// to 2^52 in all. A negative n refunds, but no more than the key has used.
func (q *Quota) Adjust(ctx context.Context, key string, n int64) error {
	return q.backend.do(ctx, func() error {
		_, err := q.ask(ctx, key, 0, min(max(n, -maxQuota), maxQuota))
		return err
	})
}

// Reset gives key its whole count again.
func (q *Quota) Reset(ctx context.Context, key string) error {
	return q.Adjust(ctx, key, -maxQuota)
}

// ask charges n tokens to key, if it has need tokens left.
func (q *Quota) ask(ctx context.Context, key string, need, n int64) (ratelimit.Decision, error) {
	request := pack(make([]byte, 0, 32), float64(need), float64(n), float64(q.count), maxQuota)
	for range 2 {
		reply, err := q.backend.run(ctx, quotaScript, []string{q.prefix + key}, request, q.periodEnds())
		if err != nil {
			return ratelimit.Decision{}, err
		}
		now, end, used, err := readQuota(reply)
		if err != nil {
			return ratelimit.Decision{}, err
		}
		q.skew.Store(int64(time.Until(now)))
		if end.After(now) {
			return q.decide(used, need, n, end.Sub(now)), nil
		}
	}
	return ratelimit.Decision{}, errOffCalendar
}

// decide returns the decision that the script made, on a key that had used these
// tokens with this time left.
func (q *Quota) decide(used, need, n int64, left time.Duration) ratelimit.Decision {
	d := ratelimit.Decision{OK: need == 0 || used+need <= q.count, Limit: q.count}
	if d.OK {
		used = max(0, used+n)
	} else {
		d.RetryAfter = left
	}
	if d.Remaining = max(0, q.count-used); used > 0 {
		d.ResetAfter = left
	}
	return d
}

// periodEnds returns the calendar for the time that Redis should have.
func (q *Quota) periodEnds() []byte {
	hour := time.Now().Add(time.Duration(q.skew.Load())).Truncate(time.Hour)
	c := q.calendar.Load()
	if c == nil || !c.hour.Equal(hour) {
		t := hour.Add(-time.Hour).In(q.zone)
		c = &calendar{hour, pack(nil, float64(t.Unix()))}
		for t.Before(hour.Add(2 * time.Hour)) {
			t = q.period.End(t)
			c.packed = pack(c.packed, float64(t.Unix()))
		}
		q.calendar.Store(c)
	}
	return c.packed
}

// readQuota reads the reply of the script.
func readQuota(reply string) (now, end time.Time, used int64, err error) {
	var numbers [3]int64
	ok := len(reply) == 8*len(numbers)
	for i := 0; ok && i < len(numbers); i++ {
		var n uint64
		n, ok = unpack(reply, i)
		numbers[i] = int64(n)
	}
	if !ok {
		return now, end, 0, fmt.Errorf("the reply %x is not that of a quota", reply)
	}
	return time.UnixMicro(numbers[0]), time.Unix(numbers[1], 0), numbers[2], nil
}
