package ratelimit

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// bubble runs a subtest on a fake clock.
func bubble(t *testing.T, name any, f func(*testing.T)) {
	t.Run(fmt.Sprint(name), func(t *testing.T) { synctest.Test(t, f) })
}

func newBucket(t testing.TB, l Limit) *TokenBucket {
	b, err := NewTokenBucket(l)
	require.NoError(t, err)
	return b
}

func mustTake(t *testing.T, b *TokenBucket, n int64) Decision {
	d, err := b.Take(n)
	require.NoError(t, err)
	return d
}

func TestBucketThatNeverRefills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBucket(t, Limit{Count: 0, Per: time.Second, Burst: 1})
		require.True(t, b.Allow())
		time.Sleep(100 * 365 * day)
		require.False(t, b.Allow())
		require.Equal(t, Decision{Limit: 1, RetryAfter: Never, ResetAfter: Never}, mustTake(t, b, 1))
		require.ErrorIs(t, b.Wait(t.Context(), 1), ErrTooLarge)
	})
}

func TestBadCountsChangeNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBucket(t, Limit{Count: 5, Per: time.Second})
		before := mustTake(t, b, 2)
		_, err := b.Take(-3)
		require.EqualError(t, err, "ratelimit: token count -3 is negative")
		require.EqualError(t, b.Wait(t.Context(), -3), err.Error())
		require.EqualError(t, b.Refund(-3), err.Error())
		_, err = b.Take(6)
		require.EqualError(t, err, "ratelimit: request can never fit: 6 tokens is above Burst 5")
		require.ErrorIs(t, b.Wait(t.Context(), 6), ErrTooLarge)
		require.Equal(t, before, mustTake(t, b, 0))
	})
}

func checkAgainstModel(t *testing.T, l Limit, seed uint64, steps int) {
	rng := rand.New(rand.NewPCG(seed, 0))
	b, m := newBucket(t, l), newModel(l)
	var last Decision
	for step := range steps {
		pause(rng, last)
		switch n := anyScale(rng, m.burst); rng.IntN(20) {
		case 0:
			require.NoError(t, b.SetLimit(l)) // loses nothing
		case 5, 6:
			require.NoError(t, b.Refund(n))
			m.adjust(-n)
		case 1, 2, 3, 4:
			if got, want := b.Allow(), takeFromModels(1, m).OK; got != want {
				t.Fatalf("step %d: Allow() = %v", step, got)
			}
		default:
			if last = takeFromModels(n, m); mustTake(t, b, n) != last {
				t.Fatalf("step %d: Take(%d) is not %+v", step, n, last)
			}
		}
	}
}

func TestTokenBucketMatchesExactFractions(t *testing.T) {
	for _, l := range testLimits {
		bubble(t, l, func(t *testing.T) { checkAgainstModel(t, l, 1, rounds(2000)) })
	}
}

func FuzzTokenBucket(f *testing.F) {
	f.Add(int64(999_999_937), int64(time.Hour), int64(1<<33), uint64(2))
	f.Fuzz(func(t *testing.T, count, per, burst int64, seed uint64) {
		if l := (Limit{count, time.Duration(per), burst}); l.Validate() == nil {
			synctest.Test(t, func(t *testing.T) { checkAgainstModel(t, l, seed, 100) })
		}
	})
}

// A bucket that is drained at odd moments for ten years yields its rate to the token.
func TestNoDrift(t *testing.T) {
	for _, l := range []Limit{
		{Count: 1, Per: day},
		{Count: 3, Per: time.Second},
		{Count: 600e6, Per: time.Second},
		{Count: 12.5e9, Per: time.Second},
		{Count: 12_500_000_001, Per: time.Second},
	} {
		bubble(t, l, func(t *testing.T) {
			const days = 3650
			perDay := l.Count * int64(day/l.Per)
			l.Burst = 3 * perDay // never full again, so nothing spills
			b, start := newBucket(t, l), time.Now()
			mustTake(t, b, l.Burst)
			rng := rand.New(rand.NewPCG(3, 0))
			var total int64
			for left := days * day; left > 0; left = days*day - time.Since(start) {
				time.Sleep(min(left, time.Duration(rng.Int64N(int64(2*day)))))
				n := mustTake(t, b, 0).Remaining
				require.True(t, mustTake(t, b, n).OK)
				total += n
			}
			require.Equal(t, days*perDay, total)
		})
	}
}

// Single tokens of a slow, deep bucket use up one atomicBucket after another.
func TestAllowAcrossAtomicBuckets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBucket(t, Limit{Count: 1, Per: 365 * day, Burst: 1000})
		require.Less(t, b.fast.Load().maxTokens, int64(100))
		require.Equal(t, 1000, drain(b))
	})
}

func drain(b *TokenBucket) (n int) {
	for b.Allow() {
		n++
	}
	return n
}

func TestIdleTimeEarnsOnlyBurst(t *testing.T) {
	for _, l := range []Limit{{Count: 3, Per: time.Second}, {Count: 12_500_000_001, Per: time.Second, Burst: 3}} {
		bubble(t, l, func(t *testing.T) {
			b := newBucket(t, l)
			for _, idle := range []time.Duration{0, time.Hour, 200 * 365 * day} {
				time.Sleep(idle)
				require.Equal(t, 3, drain(b))
			}
		})
	}
}

// At each instant, goroutines that race for tokens get exactly as many as the
// model gives out under its lock, even while the atomicBucket is being replaced.
func TestConcurrentCallsMatchLockedModel(t *testing.T) {
	for _, l := range []Limit{{Count: 7001, Per: time.Second, Burst: 900}, {Count: 7, Per: 30*day + 1, Burst: 900}} {
		bubble(t, l, func(t *testing.T) {
			b, m := newBucket(t, l), newModel(l)
			rng := rand.New(rand.NewPCG(4, 0))
			var mu sync.Mutex
			var got, want atomic.Int64
			for range max(4, rounds(12)) {
				var wg sync.WaitGroup
				wg.Go(func() {
					for range 200 {
						if err := b.SetLimit(l); err != nil {
							t.Error(err)
						}
					}
				})
				for range 4 {
					wg.Go(func() {
						for range 200 {
							if b.Allow() {
								got.Add(1)
							}
						}
						mu.Lock()
						defer mu.Unlock()
						for range 200 {
							if takeFromModels(1, m).OK {
								want.Add(1)
							}
						}
					})
				}
				wg.Wait()
				require.Equal(t, want.Load(), got.Load())
				time.Sleep(time.Duration(rng.Int64N(1000 * (int64(l.Per) / l.Count))))
			}
		})
	}
}

func hammer(b *TokenBucket, goroutines, calls int) int {
	var admitted atomic.Int64
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for range calls {
				if b.Allow() {
					admitted.Add(1)
				}
			}
		})
	}
	wg.Wait()
	return int(admitted.Load())
}

func TestOnTheRealClock(t *testing.T) {
	start := time.Now()
	admitted := hammer(newBucket(t, Limit{Count: 100_003, Per: time.Second, Burst: 100}), 8, 50_000)
	require.GreaterOrEqual(t, admitted, 100)
	require.LessOrEqual(t, float64(admitted), 100+100_003*time.Since(start).Seconds())

	// A goroutine that is held up after it reads the clock must not be refused for it.
	require.Equal(t, 8*50_000, hammer(newBucket(t, Limit{Count: 1e12, Per: time.Second, Burst: 8 * 50_000}), 8, 50_000))
}

func TestRefusalWritesNothing(t *testing.T) {
	b := newBucket(t, Limit{Count: 1, Per: day})
	b.Allow()
	w := b.fast.Load()
	spent := w.spent.Load()
	b.mu.Lock() // a call that wanted the lock would hang
	defer b.mu.Unlock()
	require.False(t, b.Allow())
	require.False(t, mustTake(t, b, 1).OK)
	require.Same(t, w, b.fast.Load())
	require.Equal(t, spent, w.spent.Load())
}

func TestTokenBucketAllocatesNothing(t *testing.T) {
	b := newBucket(t, Limit{Count: 1e9, Per: time.Second, Burst: 1e9})
	require.Zero(t, testing.AllocsPerRun(100, func() {
		d, err := b.Take(2)
		if !b.Allow() || !d.OK || err != nil || b.Wait(context.Background(), 3) != nil {
			t.Error("refused")
		}
	}))
}

func TestSetLimitKeepsTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBucket(t, Limit{Count: 1, Per: time.Second, Burst: 10})
		mustTake(t, b, 7)
		time.Sleep(time.Second / 2) // 3.5 tokens
		require.NoError(t, b.SetLimit(Limit{Count: 1, Per: time.Minute, Burst: 100}))
		require.Equal(t, 30*time.Second, mustTake(t, b, 4).RetryAfter)
		require.NoError(t, b.SetLimit(Limit{Count: 2, Per: day}))
		require.Equal(t, 2, drain(b))
	})
	synctest.Test(t, func(t *testing.T) {
		for _, from := range testLimits {
			for _, to := range testLimits {
				b, m := newBucket(t, from), newModel(from)
				require.Equal(t, takeFromModels(m.burst/2+1, m), mustTake(t, b, m.burst/2+1))
				time.Sleep(1234567)
				require.NoError(t, b.SetLimit(to))
				m.setLimit(to)
				require.Equal(t, takeFromModels(0, m).Remaining, mustTake(t, b, 0).Remaining, "%v to %v", from, to)
			}
		}
	})
}
