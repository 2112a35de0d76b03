package switching

import (
	"bytes"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/sysalgo/sysalgo/ratelimit"
)

// rateSlack covers the rounding of x/time/rate's floats, in nanoseconds.
const rateSlack = 10

func tokenBucket(t *testing.T, l ratelimit.Limit) *ratelimit.TokenBucket {
	b, err := ratelimit.NewTokenBucket(l)
	require.NoError(t, err)
	return b
}

func reserveTokens(t *testing.T, b *ratelimit.TokenBucket, n int) *ratelimit.Reservation {
	r, err := b.Reserve(int64(n), ratelimit.Never)
	require.NoError(t, err)
	return &r
}

func tookTime(t *testing.T, f func() error) time.Duration {
	start := time.Now()
	require.NoError(t, f())
	return time.Since(start)
}

// The rows from NewLimiter to Tokens, in any order.
func TestRateCalls(t *testing.T) {
	half, err := ratelimit.ParseLimit("0.5/s")
	require.NoError(t, err)
	for _, c := range []struct {
		theirs rate.Limit
		burst  int
		ours   ratelimit.Limit
	}{
		{10, 50, ratelimit.Limit{Count: 10, Per: time.Second, Burst: 50}},
		{7, 3, ratelimit.Limit{Count: 7, Per: time.Second, Burst: 3}},
		{0.5, 1, half},
		{rate.Every(250 * time.Millisecond), 1, ratelimit.Limit{Count: 1, Per: 250 * time.Millisecond}},
		{rate.Inf, 1000, ratelimit.Unlimited},
	} {
		synctest.Test(t, func(t *testing.T) {
			theirs, ours := rate.NewLimiter(c.theirs, c.burst), tokenBucket(t, c.ours)
			require.Equal(t, c.ours, ours.Limit())
			rng := rand.New(rand.NewPCG(1, 0))
			for range 2000 {
				// An odd pause keeps the calls off the moments at which a float may round either way.
				time.Sleep(time.Duration(1+rng.Int64N(int64(c.ours.Per))) * time.Duration(1+c.burst/10))
				switch n := 1 + rng.IntN(c.burst); rng.IntN(12) {
				case 0, 1:
					require.Equal(t, theirs.Allow(), ours.Allow())
				case 2, 3:
					d, err := ours.Take(int64(n))
					require.NoError(t, err)
					require.Equal(t, theirs.AllowN(time.Now(), n), d.OK)
				case 4, 5:
					require.InDelta(t, theirs.ReserveN(time.Now(), n).Delay(), reserveTokens(t, ours, n).Delay(), rateSlack)
				case 6, 7:
					want, got := theirs.ReserveN(time.Now(), n), reserveTokens(t, ours, n)
					require.InDelta(t, want.Delay(), got.Delay(), rateSlack)
					time.Sleep(time.Duration(rng.Int64N(int64(2*got.Delay() + 1))))
					want.Cancel()
					got.Cancel()
				case 8:
					most, want := c.ours.Per, theirs.Reserve()
					got, err := ours.Reserve(1, most)
					require.NoError(t, err)
					require.Equal(t, want.Delay() <= most, got.OK())
					require.InDelta(t, want.Delay(), got.Delay(), rateSlack)
					if !got.OK() {
						want.Cancel()
					}
				case 9:
					want := make(chan time.Duration)
					go func() { want <- tookTime(t, func() error { return theirs.WaitN(t.Context(), n) }) }()
					got := tookTime(t, func() error { return ours.Wait(t.Context(), int64(n)) })
					require.InDelta(t, <-want, got, rateSlack)
				default:
					if d, _ := ours.Take(0); c.theirs != rate.Inf {
						require.EqualValues(t, max(0, math.Floor(theirs.Tokens())), d.Remaining)
						require.EqualValues(t, theirs.Burst(), d.Limit)
					}
				}
			}
		})
	}
}

// A retry queue that gets 1,000 failures at once, with client-go's settings.
func TestRateRetryQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs, ours := rate.NewLimiter(10, 100), tokenBucket(t, ratelimit.Limit{Count: 10, Per: time.Second, Burst: 100})
		due := 0
		for range 1000 {
			delay := reserveTokens(t, ours, 1).Delay()
			require.InDelta(t, theirs.Reserve().Delay(), delay, rateSlack)
			if delay <= time.Second/2 {
				due++
			}
		}
		require.Equal(t, 105, due)
	})
}

func TestRateCancelOfAnOlderReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs, ours := rate.NewLimiter(1, 10), tokenBucket(t, ratelimit.Limit{Count: 1, Per: time.Second, Burst: 10})
		var cancels []func()
		for _, n := range []int{10, 10, 1} {
			cancels = append(cancels, theirs.ReserveN(time.Now(), n).Cancel, reserveTokens(t, ours, n).Cancel)
		}
		cancels[2]()
		cancels[3]()
		require.Equal(t, 3*time.Second, theirs.Reserve().Delay())
		require.Equal(t, 12*time.Second, reserveTokens(t, ours, 1).Delay())
	})
}

func TestRateSetLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs, ours := rate.NewLimiter(4, 8), tokenBucket(t, ratelimit.Limit{Count: 4, Per: time.Second, Burst: 8})
		for _, step := range []struct {
			perSecond, burst, n int
			overtakes           bool
		}{{8, 4, 3, false}, {4, 6, 6, false}, {2, 6, 1, false}, {100, 6, 1, true}} {
			theirs.SetLimit(rate.Limit(step.perSecond))
			theirs.SetBurst(step.burst)
			require.NoError(t, ours.SetLimit(ratelimit.Limit{Count: int64(step.perSecond), Per: time.Second, Burst: int64(step.burst)}))
			want, got := theirs.ReserveN(time.Now(), step.n).Delay(), reserveTokens(t, ours, step.n).Delay()
			if step.overtakes {
				require.Less(t, want, time.Second)
				want = 3*time.Second + 10*time.Millisecond
			}
			require.Equal(t, want, got)
		}
	})
}

func TestRateEvenSpacing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs := rate.NewLimiter(4, 1)
		ours, err := ratelimit.NewLeakyBucket(ratelimit.LeakyConfig{Count: 4, Per: time.Second, Capacity: 1})
		require.NoError(t, err)
		gaps := func(wait func(context.Context) error) (gaps []time.Duration) {
			for _, idle := range []time.Duration{0, 0, time.Millisecond, time.Hour, 0} {
				time.Sleep(idle)
				gaps = append(gaps, tookTime(t, func() error { return wait(t.Context()) }))
			}
			return gaps
		}
		require.InDeltaSlice(t, gaps(theirs.Wait), gaps(ours.Wait), rateSlack)
	})
}

func TestRateMapOfLimiters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs := []*rate.Limiter{rate.NewLimiter(3, 5), rate.NewLimiter(3, 5), rate.NewLimiter(3, 5)}
		ours, err := ratelimit.NewKeyed(len(theirs), ratelimit.Limit{Count: 3, Per: time.Second, Burst: 5})
		require.NoError(t, err)
		rng := rand.New(rand.NewPCG(2, 0))
		for range 1000 {
			time.Sleep(time.Duration(rng.Int64N(int64(time.Second / 2))))
			i, n := rng.IntN(len(theirs)), 1+rng.IntN(5)
			d, err := ours.Take(t.Context(), strconv.Itoa(i), int64(n))
			require.NoError(t, err)
			require.Equal(t, theirs[i].AllowN(time.Now(), n), d.OK)
			got, err := ours.Reserve(t.Context(), strconv.Itoa(i), 1, ratelimit.Never)
			require.NoError(t, err)
			want := theirs[i].Reserve()
			require.InDelta(t, want.Delay(), got.Delay(), rateSlack)
			if n < 3 {
				want.Cancel()
				got.Cancel()
			}
		}
	})
}

func TestRateStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const burst, pieces = 64, 10
		theirs, limit := rate.NewLimiter(128, burst), ratelimit.Limit{Count: 128, Per: time.Second, Burst: burst}
		var want time.Duration
		for range pieces {
			want += tookTime(t, func() error { return theirs.WaitN(t.Context(), burst) })
		}
		data := make([]byte, burst*pieces)
		require.Equal(t, want, tookTime(t, func() error {
			_, err := ratelimit.NewWriter(t.Context(), io.Discard, tokenBucket(t, limit)).Write(data)
			return err
		}))
		require.Equal(t, want, tookTime(t, func() error {
			_, err := io.ReadAll(ratelimit.NewReader(t.Context(), bytes.NewReader(data), tokenBucket(t, limit)))
			return err
		}))
	})
}

func TestRateSometimes(t *testing.T) {
	for theirs, limit := range map[*rate.Sometimes]ratelimit.Limit{
		{Interval: time.Second}: {Count: 1, Per: time.Second},
		{First: 3}:              {Burst: 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			ours := tokenBucket(t, limit)
			for i := range 100 {
				ran := false
				theirs.Do(func() { ran = true })
				require.Equal(t, ran, ours.Allow())
				time.Sleep(time.Duration(i%5) * 200 * time.Millisecond)
			}
		})
	}
}

func TestRateRequestsThatCannotPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs, ours := rate.NewLimiter(1, 5), tokenBucket(t, ratelimit.Limit{Count: 1, Per: time.Second, Burst: 5})
		require.False(t, theirs.AllowN(time.Now(), 6) || theirs.ReserveN(time.Now(), 6).OK())
		_, err := ours.Take(6)
		require.ErrorIs(t, err, ratelimit.ErrTooLarge)
		_, err = ours.Reserve(6, ratelimit.Never)
		require.ErrorIs(t, err, ratelimit.ErrTooLarge)

		require.Equal(t, theirs.ReserveN(time.Now(), 5).OK(), reserveTokens(t, ours, 5).OK())
		soon, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		require.Error(t, theirs.Wait(soon))
		require.ErrorIs(t, ours.Wait(soon, 1), context.DeadlineExceeded)
		require.NoError(t, soon.Err(), "neither waits for a deadline that it cannot meet")

		cancelled, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		want := make(chan error)
		go func() { want <- theirs.WaitN(cancelled, 5) }()
		require.ErrorIs(t, ours.Wait(cancelled, 5), context.Canceled)
		require.ErrorIs(t, <-want, context.Canceled)
		require.Equal(t, theirs.ReserveN(time.Now(), 3).Delay(), reserveTokens(t, ours, 3).Delay(), "the tokens came back")
	})
}

func TestRateBurstOfZero(t *testing.T) {
	require.False(t, rate.NewLimiter(10, 0).Allow())
	d, err := tokenBucket(t, ratelimit.Limit{Count: 10, Per: time.Second}).Take(10)
	require.NoError(t, err)
	require.True(t, d.OK)
}
