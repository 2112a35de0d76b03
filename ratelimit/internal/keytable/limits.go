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

// delay returns how long the buckets of e, from the one with this index on, need
// before each can pay n tokens.
func (l *Limits) delay(e entry, now time.Duration, n int64, first int) (longest time.Duration) {
	for i := first; i < len(l.rates); i++ {
		r := &l.rates[i]
		longest = max(longest, r.Delay(e.full(i).Minus(r.At(now)), n))
	}
	return longest
}

// apply carries out q on all the buckets of e, or on none, and fills in d.
// The request must wait for delay at least.
func (l *Limits) apply(d *rate.Decision, e entry, now time.Duration, q rate.Request, delay time.Duration) {
	if len(l.rates) > 1 { // the first bucket is spared a trial: it is charged only if the rest can pay
		delay = max(delay, l.delay(e, now, q.Need, 1))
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

// A batch is some keys outside a hash table: their entries, and their backlogs.
type batch struct {
	words    []uint64
	backlogs backlogs
}

// carry adds a key to dst under the new limits, unless its buckets would be full.
// At time now it has used the tokens that e has used at time then.
//
// A key with a backlog also lacks, at its last turn, the tokens that it would have
// lacked under the old limits. So a higher rate starts only from that turn.
func (c *change) carry(dst *batch, e entry, b backlog, then, now time.Duration) {
	var wait time.Duration
	if b.lastTurn > then && !c.to.unlimited {
		wait = min(b.lastTurn-then, rate.Never-now)
	}
	start, inDebt, padded := len(dst.words), wait > 0, b.padded
	dst.words = append(dst.words, e.id())
	for i := range c.sources {
		to, debt := &c.to.rates[i], c.debt(e, i, then)
		if wait > 0 {
			if held := to.At(wait).Plus(c.debt(e, i, then+wait)); b.padded || debt.Less(held) {
				debt, padded = held, true
			}
		}
		full := to.At(now).Plus(debt)
		dst.words, inDebt = append(dst.words, full.Hi, full.Lo), inDebt || !debt.IsZero()
	}
	if !inDebt {
		dst.words = dst.words[:start]
	} else if wait > 0 {
		dst.backlogs.put(e.id(), backlog{now + wait, b.tokens, padded})
	}
}

// debt returns what e owes at a time, under new limit i.
func (c *change) debt(e entry, i int, at time.Duration) (debt rate.Ticks) {
	if source := c.sources[i]; source != added {
		from := &c.from.rates[source]
		_, debt = from.Convert(e.full(source).Minus(from.At(at)), &c.to.rates[i])
	}
	return debt
}
