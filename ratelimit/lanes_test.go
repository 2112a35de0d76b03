package ratelimit

import (
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// crowdOut makes b act as it does after many collisions, and reports whether
// that opened lanes.
func crowdOut(b *TokenBucket) bool {
	if w := b.window.Load(); w != nil {
		w.collisions.Store(crowd - 1)
		b.noteCollision(w)
	}
	return b.lanes.Load() != nil
}

func TestLanesOpenOnlyOnAFullFastBucket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		require.False(t, crowdOut(newBucket(t, Limit{Count: 1e6, Per: time.Second})))
		b := newBucket(t, Limit{Count: 1e10, Per: time.Second})
		b.Allow()
		require.False(t, crowdOut(b))
		time.Sleep(time.Nanosecond)
		require.True(t, crowdOut(b))
		for range 100 {
			require.True(t, b.Allow())
			time.Sleep(maxLead)
		}
		require.NotNil(t, b.lanes.Load(), "they stay open while they keep up")
		require.Equal(t, Decision{OK: true, Limit: 1e10, Remaining: 1e10}, mustTake(t, b, 0))
		require.Nil(t, b.lanes.Load())
	})
}

// A bubble's clock stands still while lanes close, which is the worst case.
func TestLanesAdmitOnlyWhatTheBucketWould(t *testing.T) {
	for _, l := range []Limit{{2e9, time.Second, 300}, {3_333_333_333, time.Second, 256}} {
		bubble(t, l, func(t *testing.T) {
			b, m := newBucket(t, l), newModel(l)
			rng := rand.New(rand.NewPCG(11, 0))
			for range 20 {
				time.Sleep(time.Second)
				require.True(t, crowdOut(b))
				for range 10 {
					admitted := hammer(b, 3, rng.IntN(50))
					require.True(t, takeFromModels(int64(admitted), m).OK)
					time.Sleep(time.Duration(rng.IntN(100)))
				}
				require.LessOrEqual(t, mustTake(t, b, 0).Remaining, takeFromModels(0, m).Remaining)

				time.Sleep(time.Second)
				require.True(t, crowdOut(b))
				require.EqualValues(t, l.Burst, hammer(b, 3, 200), "and at one instant, no less")
			}
		})
	}
}

func TestLanesRefuseNothingOnTheRealClock(t *testing.T) {
	const calls = 20_000
	b := newBucket(t, Limit{Count: 1e10, Per: time.Second, Burst: 1e6})
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 200 {
			crowdOut(b)
			time.Sleep(time.Microsecond)
			_, _ = b.Take(0)
		}
	})
	require.Equal(t, 4*calls, hammer(b, 4, calls))
	wg.Wait()
}
