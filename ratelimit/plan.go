package ratelimit

import (
	"math"
	"slices"
	"time"
)

// A plan is the limits that apply to each key. It never changes.
type plan struct {
	limits   []Limit
	rates    []rate
	width    int           // the words in an entry
	burst    int64         // the smallest of any rate
	oneToken time.Duration // the longest that any rate takes to gain a token
}

func newPlan(limits []Limit) (*plan, error) {
	if len(limits) == 0 {
		return nil, errNoLimits
	}
	p := &plan{limits: slices.Clone(limits), width: 1 + 2*len(limits), burst: math.MaxInt64}
	for _, l := range limits {
		r, err := newRate(l)
		if err != nil {
			return nil, err
		}
		p.rates = append(p.rates, r)
		p.burst = min(p.burst, r.burst)
		p.oneToken = max(p.oneToken, r.duration(r.cost(1)))
	}
	return p, nil
}

// apply carries out q on all the buckets of e, or on none, and fills in d.
func (p *plan) apply(d *Decision, e entry, now time.Duration, q request) {
	// The first bucket is spared a trial: it is charged only if the rest can pay.
	var delay time.Duration
	for i := 1; i < len(p.rates); i++ {
		r := &p.rates[i]
		delay = max(delay, r.delay(e.full(i).minus(r.at(now)), q.need))
	}
	for i := range p.rates {
		if delay > 0 {
			q.charge = 0
		}
		r := &p.rates[i]
		at := r.at(now)
		debt, wait := r.settle(e.full(i).minus(at), q)
		e.setFull(i, at.plus(debt))
		delay = max(delay, wait)
		if left := r.remaining(debt); i == 0 || left < d.Remaining {
			d.Limit, d.Remaining = r.burst, left
		}
		d.ResetAfter = max(d.ResetAfter, r.duration(debt))
	}
	d.OK, d.RetryAfter = delay == 0, delay
}

// refilledAt returns the time at which all the buckets of e are full.
func (p *plan) refilledAt(e entry) time.Duration {
	var at time.Duration
	for i := range p.rates {
		at = max(at, p.rates[i].duration(e.full(i)))
	}
	return at
}

// A change carries the tokens that keys have used from one plan to another.
type change struct {
	from, to *plan
	sources  []int // for each new limit, the old one that it continues, or added
}

// added is the source of a limit that continues none.
const added = -1

// newChange pairs the limits by their Per, if that finds a partner for every
// limit of the shorter plan, and otherwise by their order.
func newChange(from, to *plan) change {
	byPer, byOrder := make([]int, len(to.limits)), make([]int, len(to.limits))
	paired := map[int]bool{}
	for i, l := range to.limits {
		byPer[i], byOrder[i] = added, added
		if i < len(from.limits) {
			byOrder[i] = i
		}
		for j, old := range from.limits {
			if old.Per == l.Per && !paired[j] {
				byPer[i], paired[j] = j, true
				break
			}
		}
	}
	if len(paired) == min(len(from.limits), len(to.limits)) {
		return change{from, to, byPer}
	}
	return change{from, to, byOrder}
}

// carry appends to dst an entry of the new plan, unless it would be full. At
// time now it has used the tokens that e has used at time then.
func (c *change) carry(dst []uint64, e entry, then, now time.Duration) []uint64 {
	start, inDebt := len(dst), false
	dst = append(dst, e.id())
	for i, source := range c.sources {
		to := &c.to.rates[i]
		var debt ticks
		if source != added {
			from := &c.from.rates[source]
			_, debt = from.convert(e.full(source).minus(from.at(then)).min(from.maxDebt), to)
		}
		full := to.at(now).plus(debt)
		dst, inDebt = append(dst, full.hi, full.lo), inDebt || !debt.isZero()
	}
	if !inDebt {
		return dst[:start]
	}
	return dst
}
