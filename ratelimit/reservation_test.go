package ratelimit

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func mustReserve(t *testing.T, b *TokenBucket, n int64, maxWait time.Duration) *Reservation {
	r, err := b.Reserve(n, maxWait)
	require.NoError(t, err)
	return &r
}

func reserveKey(t *testing.T, k Reserver, key string, n int64, maxWait time.Duration) *Reservation {
	r, err := k.Reserve(t.Context(), key, n, maxWait)
	require.NoError(t, err)
	return &r
}

// A reserveFunc is the Reserve of a TokenBucket, or of one key of a Keyed.
type reserveFunc func(n int64, maxWait time.Duration) (Reservation, error)

func eachReserver(t *testing.T, l Limit, f func(*testing.T, reserveFunc, func(n int64) Decision)) {
	bubble(t, []any{"TokenBucket", l}, func(t *testing.T) {
		b := newBucket(t, l)
		f(t, b.Reserve, func(n int64) Decision { return mustTake(t, b, n) })
	})
	bubble(t, []any{"Keyed", l}, func(t *testing.T) {
		k := newKeyed(t, 1, l)
		reserve := func(n int64, maxWait time.Duration) (Reservation, error) {
			return k.Reserve(t.Context(), "k", n, maxWait)
		}
		f(t, reserve, func(n int64) Decision { return takeKey(t, k, "k", n) })
	})
}

func TestReserveMatchesExactFractions(t *testing.T) {
	for _, l := range testLimits {
		eachReserver(t, l, func(t *testing.T, reserve reserveFunc, take func(int64) Decision) {
			type standing struct {
				Reservation
				n    int64
				turn time.Time
			}
			rng, m := rand.New(rand.NewPCG(12, 0)), newModel(l)
			var booked []standing // since the last Take
			var last Decision
			for step := range rounds(600) {
				if rng.IntN(3) == 0 {
					pause(rng, last)
				}
				n := anyScale(rng, m.burst) >> 10 // so that the debt stays within an int64 of tokens
				if m.burst < 1<<50 {
					n = anyScale(rng, m.burst)
				}
				switch op := rng.IntN(6); {
				case op == 0:
					if last = takeFromModels(n, m); take(n) != last {
						t.Fatalf("step %d: Take(%d) is not %+v", step, n, last)
					}
					if last.OK {
						booked = nil
					}
				case op < 3 && len(booked) > 0:
					newest := booked[len(booked)-1]
					booked = booked[:len(booked)-1]
					require.Equal(t, max(0, time.Until(newest.turn)), newest.Delay())
					newest.Cancel()
					newest.Cancel()
					if time.Until(newest.turn) >= 0 {
						m.adjust(-newest.n)
					}
				case n > 0:
					want := m.until(n)
					maxWait := []time.Duration{0, want, max(0, want-1), Never}[rng.IntN(4)]
					r, err := reserve(n, maxWait)
					if err != nil || r.Delay() != want || r.OK() != (want <= min(maxWait, longestWait)) {
						t.Fatalf("step %d: %d tokens within %v: %v after %v, want %v; %v", step, n, maxWait, r.OK(), r.Delay(), want, err)
					}
					if r.OK() {
						m.adjust(n)
						booked = append(booked, standing{r, n, time.Now().Add(want)})
					}
				}
			}
		})
	}
}

func TestReserveBadInput(t *testing.T) {
	eachReserver(t, Limit{Burst: 2}, func(t *testing.T, reserve reserveFunc, take func(int64) Decision) {
		_, err := reserve(-1, 0)
		require.ErrorContains(t, err, "count -1")
		_, err = reserve(1, -time.Second)
		require.ErrorContains(t, err, "maxWait -1s")
		r, err := reserve(3, Never)
		require.ErrorIs(t, err, ErrTooLarge)
		require.False(t, r.OK())
		require.Equal(t, Never, r.Delay())
		r.Cancel()
		require.True(t, take(2).OK)
	})
}

func TestCancelGivesBackOnlyTheLastTurn(t *testing.T) {
	eachReserver(t, Limit{Count: 1, Per: time.Second}, func(t *testing.T, reserve reserveFunc, take func(int64) Decision) {
		var rs [4]Reservation
		for i := range rs {
			rs[i], _ = reserve(1, Never)
		}
		rs[1].Cancel()
		require.Equal(t, 4*time.Second, take(1).RetryAfter)
		twin := rs[3]
		rs[3].Cancel()
		twin.Cancel()
		require.Equal(t, 3*time.Second, take(1).RetryAfter)
		time.Sleep(2*time.Second + 1)
		rs[2].Cancel() // too late
		require.Equal(t, time.Second-1, take(1).RetryAfter)
	})
}

func TestReservationsAndWaitersShareOneOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := emptyBucket(t), t.Context()
		first, second := beginWait(ctx, b, 1), beginWait(ctx, b, 2)
		third := mustReserve(t, b, 3, Never)
		require.Equal(t, 6*time.Second, third.Delay())
		fourth := beginWait(ctx, b, 4)
		first.cancel() // its turn goes unused
		require.Equal(t, 11*time.Second, mustTake(t, b, 1).RetryAfter)
		third.Cancel() // the fourth moves up
		second.expect(t, nil, 3*time.Second)
		fourth.expect(t, nil, 7*time.Second)

		last := beginWait(ctx, b, 5)
		mustReserve(t, b, 1, Never).Cancel()
		last.cancel()
		require.Equal(t, time.Second, mustTake(t, b, 1).RetryAfter)
	})
}

func TestSetLimitKeepsReservations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		next := func(count int64, per time.Duration) time.Duration {
			require.NoError(t, b.SetLimit(Limit{count, per, 10}))
			return mustTake(t, b, 1).RetryAfter
		}
		r := mustReserve(t, b, 10, Never)
		require.Equal(t, 11*time.Minute, next(1, time.Minute), "the ten tokens are still owed")
		require.Equal(t, 11*time.Second, next(1, time.Second))
		for range 3 { // going up and down adds no debt
			require.Equal(t, 10*time.Second+time.Millisecond, next(1000, time.Second))
			require.Equal(t, 11*time.Second, next(1, time.Second))
		}
		require.Equal(t, 10*time.Second, r.Delay())
		r.Cancel()
		require.Equal(t, time.Second, mustTake(t, b, 1).RetryAfter)
	})
}

func TestCancelDoesNotBackdateAHigherRate(t *testing.T) {
	// raised returns a bucket that was drained an hour ago, and has only now become fast.
	raised := func(t *testing.T) (*TokenBucket, *Reservation) {
		b := newBucket(t, Limit{Count: 1, Per: 24 * time.Hour, Burst: 3})
		mustTake(t, b, 3)
		r := mustReserve(t, b, 1, Never)
		time.Sleep(time.Hour)
		require.NoError(t, b.SetLimit(Limit{Count: 1, Per: time.Second, Burst: 3}))
		return b, r
	}
	synctest.Test(t, func(t *testing.T) {
		b, r := raised(t)
		time.Sleep(2 * time.Second)
		r.Cancel()
		require.EqualValues(t, 2, mustTake(t, b, 0).Remaining)
	})
	synctest.Test(t, func(t *testing.T) {
		b, r := raised(t)
		served := make(chan error, 10)
		for range cap(served) {
			go func() { served <- b.Wait(t.Context(), 1) }()
		}
		time.Sleep(time.Minute)
		r.Cancel()
		synctest.Wait()
		require.Len(t, served, 3, "no more than Burst go at once")
		for range cap(served) {
			require.NoError(t, <-served)
		}
	})
}

// A use is some tokens and the moment at which their holder went ahead.
type use struct {
	at time.Time
	n  int64
}

// checkBound tries every stretch of time. It reports whether any came within a token of the bound.
func checkBound(t *testing.T, uses []use, l Limit) (reached bool) {
	slices.SortFunc(uses, func(a, b use) int { return a.at.Compare(b.at) })
	for i, first := range uses {
		var tokens int64
		for _, u := range uses[i:] {
			tokens += u.n
			spare := (cmp.Or(l.Burst, l.Count)-tokens)*int64(l.Per) + l.Count*int64(u.at.Sub(first.at))
			if spare < 0 {
				t.Fatalf("%d tokens in %v, under %v", tokens, u.at.Sub(first.at), l)
			}
			reached = reached || spare < int64(l.Per)
		}
	}
	return reached
}

// bookings are the reservations of a test, some of which it cancels.
type bookings struct {
	uses []use // one for each, with no tokens if it was cancelled in time
	all  []*Reservation
}

func (b *bookings) add(r *Reservation, n int64) {
	if r.OK() {
		b.all, b.uses = append(b.all, r), append(b.uses, use{time.Now().Add(r.Delay()), n})
	}
}

func (b *bookings) cancelRecent(rng *rand.Rand) {
	if i := len(b.all) - 1 - rng.IntN(4); i >= 0 {
		if b.all[i].Cancel(); !time.Now().After(b.uses[i].at) {
			b.uses[i].n = 0
		}
	}
}

// This adds up who went ahead and when, and knows nothing of how a bucket works.
// Every rate divides a second, so that no turn is rounded.
func TestNoMixOfCallsExceedsTheBound(t *testing.T) {
	highest, reached := Limit{5, time.Second, 4}, 0
	for seed := range uint64(40) {
		bubble(t, seed, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 13))
			b := newBucket(t, highest)
			var reserved bookings
			var waiters []*call
			var waits, uses []use
			for range 300 {
				switch n := 1 + rng.Int64N(3); rng.IntN(12) {
				case 0:
					limits := []Limit{highest, highest, {1, time.Second, 3}, {2, time.Second, 4}}
					require.NoError(t, b.SetLimit(limits[rng.IntN(1+3*int(seed%2))]))
				case 1, 2:
					reserved.add(mustReserve(t, b, n, 5*time.Second), n)
				case 3, 4:
					reserved.cancelRecent(rng)
				case 5:
					waiters, waits = append(waiters, beginWait(t.Context(), b, n)), append(waits, use{time.Now(), n})
				case 6:
					if i := len(waiters) - 1 - rng.IntN(2); i >= 0 {
						waiters[i].cancel()
					}
				case 7, 8:
					if mustTake(t, b, n).OK {
						uses = append(uses, use{time.Now(), n})
					}
				default:
					time.Sleep(time.Duration(rng.IntN(10)) * 100 * time.Millisecond)
				}
			}
			for i, w := range waiters {
				if <-w.done; w.err == nil {
					uses = append(uses, use{waits[i].at.Add(w.took), waits[i].n})
				} else {
					require.ErrorIs(t, w.err, context.Canceled)
				}
			}
			if checkBound(t, append(uses, reserved.uses...), highest) {
				reached++
			}
		})
	}
	require.Greater(t, reached, 20, "the calls must come near the bound")
}

// In each round one limit stays, or moves below its highest, while others come and go.
// A refund is of tokens that were taken just before, and so never used.
func TestNoMixOfCallsExceedsTheBoundOfAKey(t *testing.T) {
	all := []Limit{{5, time.Second, 3}, {10, 10 * time.Second, 10}, {10, 5 * time.Second, 5}}
	for seed := range uint64(rounds(120)) {
		bubble(t, seed, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 14))
			changing, kept := seed%4 > 0, all[seed%3]
			limits := func() []Limit {
				if !changing {
					return all
				}
				lower := Limit{kept.Count / 5, kept.Per, 3}
				others := []Limit{{60, time.Minute, 3}, {3600, time.Hour, 9}, {100, 2 * time.Second, 4}}
				return append(others[:rng.IntN(4)], []Limit{kept, kept, lower}[rng.IntN(3)])
			}
			k := newKeyed(t, 1, limits()...)
			var reserved bookings
			var uses []use
			for range 300 {
				switch n := 1 + rng.Int64N(3); rng.IntN(12) {
				case 0, 1, 2:
					reserved.add(reserveKey(t, k, "k", n, 8*time.Second), n)
				case 3, 4:
					reserved.cancelRecent(rng)
				case 5:
					if takeKey(t, k, "k", n).OK {
						uses = append(uses, use{time.Now(), n})
					}
				case 6:
					if takeKey(t, k, "k", n).OK {
						reserved.add(reserveKey(t, k, "k", 3, Never), 3)
						adjust(t, k, "k", -n)
					}
				case 7:
					reload(t, reload(t, k, newKeyed(t, 1, limits()...)), k)
				case 8:
					require.NoError(t, k.SetLimits(limits()...))
				default:
					time.Sleep(time.Duration(rng.IntN(40)) * 100 * time.Millisecond)
				}
			}
			for _, l := range all {
				if l == kept || !changing {
					checkBound(t, append(uses, reserved.uses...), l)
				}
			}
		})
	}
}

func TestNobodyOvertakesTheReservationsOfAKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyed(t, 1, Limit{1, time.Second, 10})
		next := func(l Limit) time.Duration {
			require.NoError(t, k.SetLimits(l))
			return takeKey(t, k, "k", 1).RetryAfter
		}
		takeKey(t, k, "k", 10)
		reserveKey(t, k, "k", 4, Never)
		require.Equal(t, 5*time.Minute, next(Limit{1, time.Minute, 10}), "the four tokens are still owed")
		k = newKeyed(t, 1, Limit{1, time.Second, 10})
		takeKey(t, k, "k", 10)
		reserveKey(t, k, "k", 4, Never)
		for range 3 { // going up and down adds no debt
			require.Equal(t, 4*time.Second+time.Millisecond, next(Limit{1000, time.Second, 10}))
			require.Equal(t, 4*time.Second, next(Limit{1000, time.Second, 1000}))
			require.Equal(t, 5*time.Second, next(Limit{1, time.Second, 10}))
		}
		adjust(t, k, "k", -10)
		require.Equal(t, 4*time.Second, takeKey(t, k, "k", 1).RetryAfter)
		time.Sleep(4 * time.Second)
		require.Equal(t, []int64{6}, remaining(t, k, "k"), "the refund is there, but for the reserved tokens")

		reserveKey(t, k, "k", 10, Never)
		require.NoError(t, k.Reset(t.Context(), "k"))
		require.True(t, takeKey(t, k, "k", 10).OK)
		reserveKey(t, k, "k", 10, Never)
		require.Zero(t, next(Unlimited))
	})
}

func TestKeyedReservations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := []Limit{{Count: 10, Per: time.Second}, {Count: 10, Per: time.Minute}}
		k := newKeyed(t, 1, limits...)
		require.Zero(t, reserveKey(t, k, "k", 10, 0).Delay())
		require.Equal(t, time.Minute, reserveKey(t, k, "k", 10, Never).Delay())
		require.False(t, reserveKey(t, k, "no place", 1, Never).OK())
		require.EqualValues(t, 1, k.KeptOut())

		data := save(t, k)
		time.Sleep(time.Second)
		require.Equal(t, 65*time.Second, reserveKey(t, load(t, data, newKeyed(t, 1, limits...)), "k", 1, Never).Delay())
	})
}

func TestConcurrentReservationsGetDistinctTurns(t *testing.T) {
	eachReserver(t, Limit{Count: 1, Per: time.Second}, func(t *testing.T, reserve reserveFunc, _ func(int64) Decision) {
		const goroutines, each = 4, 500
		delays := make([]time.Duration, goroutines*each)
		var wg sync.WaitGroup
		for part := range slices.Chunk(delays, each) {
			wg.Go(func() {
				for i := range part {
					r, _ := reserve(1, Never)
					part[i] = r.Delay()
					r, _ = reserve(1, Never)
					r.Cancel()
				}
			})
		}
		wg.Wait()
		slices.Sort(delays)
		require.Len(t, slices.Compact(delays), goroutines*each)
	})
}

func TestReserveOnABucketAllocatesNothing(t *testing.T) {
	b := newBucket(t, Limit{Count: 1, Per: time.Second})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		_, _ = b.Reserve(1, Never)
		if r, _ := b.Reserve(1, Never); r.Delay() > 0 {
			r.Cancel()
		}
	}))
}

func TestCopiesCancelOnce(t *testing.T) {
	eachReserver(t, Limit{Count: 1, Per: time.Second, Burst: 2}, func(t *testing.T, reserve reserveFunc, take func(int64) Decision) {
		var stale []Reservation
		for i := range 600 { // the first two turns come at once
			r, _ := reserve(1, Never)
			stale = append(stale, r)
			r.Cancel()
			r, _ = reserve(1, Never)
			later, _ := reserve(1, Never)
			later.Cancel()
			for _, twin := range stale[max(0, i-3):] {
				twin.Cancel()
			}
			require.Equal(t, time.Duration(i)*time.Second, take(2).RetryAfter-time.Second)
		}
	})
}

func TestCancelsAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		for range 2000 {
			mustReserve(t, b, 1, Never)
			mustReserve(t, b, 1, Never).Cancel()
			time.Sleep(time.Second)
		}
		require.Less(t, len(b.cancels.givenUp), 300)
	})
}

func TestNewReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancels := 0
		cancel := func() { cancels++ }
		inTime, late := NewReservation(true, 3*time.Second, cancel), NewReservation(true, time.Second, cancel)
		refused, plain := NewReservation(false, time.Minute, cancel), NewReservation(true, Never, nil)
		time.Sleep(2 * time.Second)
		require.Equal(t, []time.Duration{time.Second, 0, time.Minute}, []time.Duration{inTime.Delay(), late.Delay(), refused.Delay()})
		require.True(t, inTime.OK() && !refused.OK())
		for _, r := range []*Reservation{&inTime, &inTime, &late, &refused, &plain} {
			r.Cancel()
		}
		require.Equal(t, 1, cancels)
	})
}
