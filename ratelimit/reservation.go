package ratelimit

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// longestWait is 146 years. It keeps a turn within what a limiter's clock can count.
const longestWait = Never / 2

// A Reserver books turns in separate buckets for each key. [Keyed] is one.
// Goroutines may share a Reserver.
type Reserver interface {
	// Reserve books n tokens in the buckets of key, and does not block. If their
	// turn is more than maxWait away it books nothing, which is not an error.
	// An error means that n or maxWait is negative, that n can never fit
	// ([ErrTooLarge]), or that the Reserver could not decide.
	Reserve(ctx context.Context, key string, n int64, maxWait time.Duration) (Reservation, error)
}

// A Reservation is the answer to a request to book tokens. If it is OK, they have
// been charged, and the holder may act after its Delay. Nothing moves that turn.
//
// The zero Reservation is not OK. Goroutines may share one, and its copies stand
// for the same booking.
type Reservation struct {
	noJSON
	limiter booker // nil unless it is OK
	booking        // if it is not OK, turn is the wait that was too long
	stamp   stamp
}

// A booking is some tokens and their turn, on the clock of their limiter.
type booking struct {
	tokens   int64
	turn     time.Duration
	previous time.Duration // the turn before it
}

// A booker is the limiter that made a Reservation.
type booker interface {
	clock() time.Duration
	cancel(booking, stamp) // does nothing the second time
}

// NewReservation is for those who implement [Reserver]. If ok is true it returns
// a booking whose turn comes after delay, and otherwise a refusal that would have
// needed that wait. [Reservation.Cancel] calls cancel at most once, and not after
// the turn. A nil cancel gives nothing back.
func NewReservation(ok bool, delay time.Duration, cancel func()) Reservation {
	if !ok {
		return Reservation{booking: booking{turn: max(delay, 0)}}
	}
	return Reservation{limiter: &funcBooker{start: time.Now(), giveBack: cancel}, booking: booking{turn: max(delay, 0)}}
}

// OK reports whether the tokens were booked.
func (r *Reservation) OK() bool { return r.limiter != nil }

// Delay returns the time from now until the turn, or 0 if that has come. If r is not
// OK, it returns the wait that r would have needed, or [Never] if no wait would do.
func (r *Reservation) Delay() time.Duration {
	if !r.OK() {
		return cmp.Or(r.turn, Never)
	}
	return max(0, r.turn-r.limiter.clock())
}

// Cancel says that the holder will not act, and gives back what it can without breaking
// the limit. That is every token, unless the turn has passed or a later reservation has
// been made. The later one cannot move up, so giving the tokens back would let a new
// request share its turn. A [Keyed] also gives nothing back if the key has been
// adjusted, or its limits have changed, in the meantime.
//
// Cancel does nothing if r is not OK, or if it or a copy has been cancelled before.
func (r *Reservation) Cancel() {
	if r.OK() && r.limiter.clock() <= r.turn {
		r.limiter.cancel(r.booking, r.stamp)
	}
}

// A funcBooker stands for the limiter of one Reservation from NewReservation.
type funcBooker struct {
	start    time.Time
	giveBack func()
	once     sync.Once
}

func (f *funcBooker) clock() time.Duration { return time.Since(f.start) }

func (f *funcBooker) cancel(booking, stamp) {
	if f.giveBack != nil {
		f.once.Do(f.giveBack)
	}
}

func maxWaitError(maxWait time.Duration) error {
	return fmt.Errorf("ratelimit: maxWait %v is negative", maxWait)
}
