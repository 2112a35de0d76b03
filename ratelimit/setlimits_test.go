package ratelimit

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLoweredLimitForgivesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyed(t, 10, Limit{Count: 1000, Per: day})
		takeKey(t, k, "all", 1000)
		takeKey(t, k, "some", 300)
		require.NoError(t, k.SetLimits(Limit{Count: 900, Per: day}))
		require.Equal(t, Decision{Limit: 900, RetryAfter: 101 * day / 900, ResetAfter: 1000 * day / 900}, takeKey(t, k, "all", 1))
		require.EqualValues(t, 600, takeKey(t, k, "some", 0).Remaining)
		_, err := k.Take(t.Context(), "new", 901)
		require.ErrorIs(t, err, ErrTooLarge)

		require.ErrorContains(t, k.SetLimits(), "no limit")
		require.NoError(t, k.SetLimits(Limit{Count: 2000, Per: time.Second}))
		require.EqualValues(t, 1000, takeKey(t, k, "all", 0).Remaining)
		time.Sleep(time.Second / 2)
		require.Zero(t, k.Len(), "the keys refill sooner than was first noted")
	})
}

func TestLimitsArePairedByPeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyed(t, 1, Limit{Count: 1000, Per: time.Second}, Limit{Count: 1000, Per: time.Hour})
		takeKey(t, k, "k", 1000)
		time.Sleep(time.Second)
		for _, limits := range [][]Limit{{{1000, time.Hour, 0}, {10_000, day, 0}}, {{1000, time.Hour, 0}}} {
			require.Equal(t, []int64{0}, remaining(t, reload(t, k, newKeyed(t, 1, limits...)), "k"))
			require.NoError(t, k.SetLimits(limits...))
			require.Equal(t, []int64{0}, remaining(t, k, "k"))
		}
	})
}

func TestSetLimitsMatchesExactFractions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, from := range testLimits {
			for _, to := range testLimits {
				k, before := newKeyed(t, 1, from), newModel(from)
				takeKey(t, k, "k", before.burst/2+1)
				takeFromModels(before.burst/2+1, before)
				time.Sleep(1234567)
				require.NoError(t, k.SetLimits(to))
				before.refill()
				after := newModel(to)
				after.tokens.Sub(after.tokens, new(big.Rat).Sub(whole(before.burst), before.tokens))
				require.Equal(t, takeFromModels(0, after), takeKey(t, k, "k", 0), "%v to %v", from, to)
			}
		}
	})
}

// Whatever is called, a key gets no more in any stretch of time than the largest
// Burst, the fastest rate, and what was given back. This adds up the answers, and
// knows nothing of how a bucket works.
func TestNoSequenceExceedsTheBound(t *testing.T) {
	const maxBurst, maxPerSecond = 9, 5
	for seed := range uint64(10) {
		bubble(t, seed, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 8))
			limit := func() Limit { return Limit{1 + rng.Int64N(maxPerSecond), time.Second, maxBurst - rng.Int64N(3)} }
			k := newKeyed(t, 2, limit())
			var excess [3]time.Duration // over the rate, in the worst stretch that ends now; a token is a second
			reached := false
			for step := range 1000 {
				i, n := rng.IntN(len(excess)), rng.Int64N(4)
				switch key := strconv.Itoa(i); rng.IntN(40) {
				case 0:
					require.NoError(t, k.SetLimits(limit()))
				case 1:
					k = reload(t, k, newKeyed(t, 2, limit()))
				case 2:
					require.NoError(t, k.Reset(t.Context(), key))
					excess[i] = 0
				case 3, 4:
					adjust(t, k, key, -n)
					excess[i] = max(0, excess[i]-time.Duration(n)*time.Second)
				case 5, 6, 7:
					d := time.Duration(rng.Int64N(int64(2 * time.Second)))
					time.Sleep(d)
					for i := range excess {
						excess[i] = max(0, excess[i]-maxPerSecond*d)
					}
				default:
					if takeKey(t, k, key, n).OK {
						excess[i] += time.Duration(n) * time.Second
					}
				}
				if excess[i] > maxBurst*time.Second {
					t.Fatalf("step %d: %v tokens over the rate", step, excess[i].Seconds())
				}
				reached = reached || excess[i] > (maxBurst-1)*time.Second
			}
			require.True(t, reached, "the steps must come near the bound")
		})
	}
}

func TestSetLimitsUnderLoadLosesNoCharge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys, burst = 100, 20
		k := newKeyed(t, keys, Limit{Count: 3, Per: time.Second, Burst: burst})
		var admitted atomic.Int64
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() {
				for i := range keys * burst {
					if takeKey(t, k, strconv.Itoa(i%keys), 1).OK {
						admitted.Add(1)
					}
				}
			})
		}
		for i := range int64(50) {
			limits := []Limit{{Count: i + 1, Per: time.Second, Burst: burst}, {Count: 1000, Per: day}}
			require.NoError(t, k.SetLimits(limits[:1+i%2]...))
		}
		wg.Wait()
		require.EqualValues(t, keys*burst, admitted.Load())
	})
}
