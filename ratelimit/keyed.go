package ratelimit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sysalgo/sysalgo/ratelimit/internal/keytable"
	"github.com/sysalgo/sysalgo/ratelimit/internal/rate"
)

// A Keyed is a [Limiter] and a [Reserver] in memory. Each key has one token bucket
// for each limit, and a request is charged to all of them or to none.
//
// A key is in debt while any of its buckets is not full. Only such a key needs one of
// the maxKeys places, and it is never forgotten. So when maxKeys keys are all in debt,
// any other key is refused until one of them has refilled: a flood of new keys cannot
// forgive a throttled one, but it can keep newcomers out. Set maxKeys well above the
// number of clients active at once, and watch [Keyed.KeptOut].
//
// Keys are held as 64-bit hashes under a secret seed, so a long key takes no more
// memory than a short one. A new key shares the buckets of another with a chance of Len
// in 2^64. Memory follows the number of keys in debt: a timer drops the others, so
// there is nothing to sweep or to close.
//
// No method waits, so none uses its context.
//
// Use [NewKeyed] to make one: the zero Keyed refuses everything.
// Goroutines may share it.
type Keyed struct {
	byPointer
	table atomic.Pointer[keytable.Table] // ReadFrom replaces it, along with its seed
	mu    sync.Mutex                     // held only to change the limits, to save and to load
}

// NewKeyed returns a limiter that applies all the limits to each key, and
// holds at most maxKeys keys. Every key starts with full buckets.
func NewKeyed(maxKeys int, limits ...Limit) (*Keyed, error) {
	if err := checkMaxKeys(maxKeys); err != nil {
		return nil, err
	}
	l, err := newLimits(limits)
	if err != nil {
		return nil, err
	}
	k := new(Keyed)
	k.table.Store(keytable.New(time.Now(), int64(maxKeys), l))
	return k, nil
}

// newLimits leaves out an Unlimited that stands beside another limit, as it needs no bucket.
func newLimits(limits []Limit) (*keytable.Limits, error) {
	var given []rate.Limit
	for i, l := range limits {
		if l != Unlimited || given == nil && i == len(limits)-1 {
			given = append(given, rate.Limit(l))
		}
	}
	return keytable.NewLimits(given)
}

// Take takes n tokens from every bucket of key, if each has that many. An n of
// 0 reads the buckets and changes nothing. It is an error if n is negative, or
// above any Burst ([ErrTooLarge]).
//
// A key that is refused because there is no place has a Remaining of 0, and its
// RetryAfter is the time until a place could come free.
//
// Take costs O(1) for a key that is held, and amortised O(log maxKeys) for a
// new one. It allocates only to grow the table.
func (k *Keyed) Take(_ context.Context, key string, n int64) (d Decision, err error) {
	if k.isZero() {
		return Decision{}, errZero
	}
	t := k.table.Load() // this is ask, spelt out to save a call
	_, err = t.Apply((*rate.Decision)(&d), t.ID(key), t.Now(), taking(n))
	return d, err
}

// Reserve books n tokens in every bucket of key, and does not block. If their
// turn is more than maxWait away, or the key needs a place and there is none, it
// books nothing. Until the turn has come, Take refuses the key, and other
// reservations get later turns. The debt is saved and loaded like any other.
//
// It is an error if n or maxWait is negative, or if n is above any Burst
// ([ErrTooLarge]). Reserve costs what Take does, and allocates the record that
// Cancel needs.
func (k *Keyed) Reserve(ctx context.Context, key string, n int64, maxWait time.Duration) (Reservation, error) {
	if k.isZero() {
		return Reservation{}, errZero
	}
	if maxWait < 0 {
		return Reservation{}, maxWaitError(maxWait)
	}
	var d rate.Decision
	t := k.table.Load()
	booked, err := t.Apply(&d, t.ID(key), t.Now(), rate.Request{Need: n, Charge: n, MaxWait: min(maxWait, longestWait)})
	if booked != nil {
		return NewReservation(true, d.RetryAfter, func() { k.table.Load().Cancel(booked) }), nil
	}
	return NewReservation(d.OK, d.RetryAfter, func() { _ = k.Adjust(ctx, key, -n) }), err // a refund cannot fail
}

// Peek describes the buckets of key, and takes nothing. OK and RetryAfter are
// those that a request for one token would get.
//
// Do not guard work with it, since any number of callers can see the same
// token. Take first, and refund with Adjust what turns out to be free.
func (k *Keyed) Peek(_ context.Context, key string) (d Decision, err error) {
	err = k.ask(&d, key, peeking)
	return d, err
}

// Adjust charges n tokens to every bucket of key, for work whose cost is known
// only afterwards. It overdraws a bucket if need be, and the key is refused
// until that has been made up. A negative n refunds, but never above Burst.
// While reservations stand, a refund frees none of their tokens, and lets no
// request go before them.
//
// A charge fails with [ErrFull] if the key needs a place and there is none.
// Adjust costs amortised O(log maxKeys).
func (k *Keyed) Adjust(_ context.Context, key string, n int64) error {
	return k.ask(new(Decision), key, adjusting(n))
}

// Reset fills every bucket of key, and forgets its reservations.
// It costs what Adjust does.
func (k *Keyed) Reset(_ context.Context, key string) error {
	return k.ask(new(Decision), key, keytable.Reset)
}

// SetLimits changes the limits. The tokens that each key has used stay used,
// and come back at the new rate. So a key that has used more than the new Burst
// is overdrawn, and one whose Burst grows has the difference at once.
//
// Reservations keep their turns, and their tokens count as used. No request goes
// before the last of a key's reservations, and a higher rate starts from that
// turn, unless every new limit is [Unlimited].
//
// Each new limit takes over what was used under the old limit with the same Per, in
// whatever order they are given. If there is none, it takes over from the unmatched old
// limit whose Per is nearest. If none is left, it starts full.
//
// It costs O(keys), and locks a 64th of the keys at a time.
func (k *Keyed) SetLimits(limits ...Limit) error {
	if k.isZero() {
		return errZero
	}
	l, err := newLimits(limits)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.table.Load().SetLimits(l)
	return nil
}

// Len returns the number of keys in debt. It first drops the keys that have
// refilled, at O(log maxKeys) each.
func (k *Keyed) Len() int {
	if k.isZero() {
		return 0
	}
	return k.table.Load().Len()
}

// KeptOut returns how many calls have been refused because all maxKeys places were
// taken, and not for being over a limit. If it grows, maxKeys is too low.
func (k *Keyed) KeptOut() uint64 {
	if k.isZero() {
		return 0
	}
	return k.table.Load().KeptOut()
}

func (k *Keyed) isZero() bool { return k == nil || k.table.Load() == nil }

func (k *Keyed) ask(d *Decision, key string, q rate.Request) error {
	if k.isZero() {
		return errZero
	}
	t := k.table.Load()
	return apply(d, t, t.ID(key), t.Now(), q)
}

// apply carries out q in t. A charge for work that is already done has no
// Decision to refuse it with, so for that the want of a place is an error.
func apply(d *Decision, t *keytable.Table, id uint64, now time.Duration, q rate.Request) error {
	_, err := t.Apply((*rate.Decision)(d), id, now, q)
	if err == nil && !d.OK && q.Need == 0 {
		return errNoPlace
	}
	return err
}
