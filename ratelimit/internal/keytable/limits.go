package keytable

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// ErrNoLimits means that a list of limits is empty.
var ErrNoLimits = errors.New("ratelimit: no limit is given")

// Limits are the limits that apply to each key. They never change.
type Limits struct {
	given     []rate.Limit
	rates     []rate.Rate
	width     int           // the words in an entry
	burst     int64         // the smallest of any rate
	oneToken  time.Duration // the longest that any rate takes to gain a token
	unlimited bool          // every one of them is
}

// NewLimits checks the limits, and keeps the slice.
func NewLimits(given []rate.Limit) (*Limits, error) {
	if len(given) == 0 {
		return nil, ErrNoLimits
	}
	l := &Limits{given: given, width: 1 + 2*len(given), burst: math.MaxInt64, unlimited: true}
	for _, limit := range given {
		r, err := rate.New(limit)
		if err != nil {
			return nil, err
		}
		l.rates = append(l.rates, r)
		l.burst = min(l.burst, r.Burst)
		l.oneToken = max(l.oneToken, r.Duration(r.Cost(1)))
		l.unlimited = l.unlimited && limit == rate.Unlimited
	}
	return l, nil
}

// apply carries out q on all the buckets of e, or on none, and fills in d.
//
// A reservation is charged to every bucket now, though it goes only when the last
// of them can pay. A faster bucket may fill up before then, but the slow one still
// holds back the requests that follow.
func (l *Limits) apply(d *rate.Decision, e entry, now time.Duration, q rate.Request) {
	// The first bucket is spared a trial: it is charged only if the rest can pay.
	var delay time.Duration
	for i := 1; i < len(l.rates); i++ {
		r := &l.rates[i]
		delay = max(delay, r.Delay(e.full(i).Minus(r.At(now)), q.Need))
	}
	for i := range l.rates {
		if delay > q.MaxWait {
			q.Charge = 0
		}
		r := &l.rates[i]
		at := r.At(now)
		debt, wait := r.Apply(e.full(i).Minus(at), q)
		e.setFull(i, at.Plus(debt))
		delay = max(delay, wait)
		if left := r.Remaining(debt); i == 0 || left < d.Remaining {
			d.Limit, d.Remaining = r.Burst, left
		}
		d.ResetAfter = max(d.ResetAfter, r.Duration(debt))
	}
	d.OK, d.RetryAfter = delay <= q.MaxWait, delay
}

// refilledAt returns the time at which all the buckets of e are full.
func (l *Limits) refilledAt(e entry) time.Duration {
	var at time.Duration
	for i := range l.rates {
		at = max(at, l.rates[i].Duration(e.full(i)))
	}
	return at
}

// emptyAt returns the time from which no bucket of e is overdrawn.
func (l *Limits) emptyAt(e entry) time.Duration {
	var at time.Duration
	for i := range l.rates {
		at = max(at, l.rates[i].EmptyAt(e.full(i)))
	}
	return at
}

// A change carries the tokens that keys have used from one set of limits to another.
type change struct {
	from, to *Limits
	sources  []int // for each new limit, the old one that it continues, or added
}

// added is the source of a limit that continues none.
const added = -1

// newChange pairs the limits that have the same Per. Each new limit that is left
// over continues the old one, of those left over, whose Per is nearest.
func newChange(from, to *Limits) change {
	sources := slices.Repeat([]int{added}, len(to.given))
	paired := make([]bool, len(from.given))
	for i, l := range to.given {
		for j, old := range from.given {
			if old.Per == l.Per && !paired[j] {
				sources[i], paired[j] = j, true
				break
			}
		}
	}
	for i, l := range to.given {
		if sources[i] != added {
			continue
		}
		for j, old := range from.given {
			if !paired[j] && (sources[i] == added || periodRatio(l, old) < periodRatio(l, from.given[sources[i]])) {
				sources[i] = j
			}
		}
	}
	return change{from, to, sources}
}

// periodRatio returns the longer Per over the shorter. No Per is the longest of all.
func periodRatio(a, b rate.Limit) float64 {
	x, y := float64(cmp.Or(a.Per, rate.Never)), float64(cmp.Or(b.Per, rate.Never))
	return max(x/y, y/x)
}

// carry appends to dst an entry under the new limits, unless it would be full. At
// time now it has used the tokens that e has used at time then.
func (c *change) carry(dst []uint64, e entry, then, now time.Duration) []uint64 {
	start, inDebt := len(dst), false
	dst = append(dst, e.id())
	for i, source := range c.sources {
		to := &c.to.rates[i]
		var debt rate.Ticks
		if source != added {
			from := &c.from.rates[source]
			_, debt = from.Convert(e.full(source).Minus(from.At(then)), to)
		}
		full := to.At(now).Plus(debt)
		dst, inDebt = append(dst, full.Hi, full.Lo), inDebt || !debt.IsZero()
	}
	if !inDebt {
		return dst[:start]
	}
	return dst
}
