package ratelimit

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func newKeyedLeaky(t testing.TB, maxKeys int, c LeakyConfig) *KeyedLeaky {
	k, err := NewKeyedLeaky(maxKeys, c)
	require.NoError(t, err)
	return k
}

func beginKey(ctx context.Context, w Waiter, key string) *call {
	return begin(ctx, func(ctx context.Context) error { return w.Wait(ctx, key) })
}

func TestKeyedLeakyBadInput(t *testing.T) {
	_, err := NewKeyedLeaky(0, LeakyConfig{Count: 1, Per: time.Second})
	require.ErrorContains(t, err, "maxKeys 0")
	_, err = NewKeyedLeaky(1, LeakyConfig{Count: -1, Per: time.Second})
	require.ErrorContains(t, err, "Count -1")
}

// Each key must get what it would from a LeakyBucket of its own.
func TestKeyedLeakyMatchesABucketForEachKey(t *testing.T) {
	for _, c := range []LeakyConfig{
		{Count: 3, Per: time.Second, Capacity: 3},
		{Count: 1, Per: time.Second, MaxWait: 2500 * time.Millisecond, DropOldest: true},
		{Count: 2, Per: time.Second},
	} {
		bubble(t, c, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(10, 0))
			buckets := []*LeakyBucket{newLeaky(t, c), newLeaky(t, c), newLeaky(t, c), newLeaky(t, c)}
			k := newKeyedLeaky(t, len(buckets), c)
			var got, want []*call
			for range 1000 {
				switch op := rng.IntN(12); {
				case op == 0:
					time.Sleep(time.Duration(rng.IntN(12)) * time.Second / 4)
					synctest.Wait()
				case op == 1 && len(got) > 0:
					i := max(0, len(got)-1-rng.IntN(8))
					got[i].cancel()
					want[i].cancel()
				default:
					i := rng.IntN(len(buckets))
					got = append(got, beginKey(t.Context(), k, strconv.Itoa(i)))
					want = append(want, begin(t.Context(), buckets[i].Wait))
				}
			}
			for i, w := range want {
				<-w.done
				got[i].expect(t, w.err, w.took)
			}
			require.Zero(t, k.KeptOut())
		})
	}
}

func TestKeyedLeakyPlaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, ctx := newKeyedLeaky(t, 2, LeakyConfig{Count: 1, Per: time.Second, Capacity: 9}), t.Context()
		beginKey(ctx, k, "busy").expect(t, nil, 0)
		first, second := beginKey(ctx, k, "busy"), beginKey(ctx, k, "busy")
		beginKey(within(t, 3*time.Second-1), k, "busy").expect(t, context.DeadlineExceeded, 0)
		beginKey(ctx, k, "once").expect(t, nil, 0)
		time.Sleep(time.Second - 1)
		beginKey(ctx, k, "new").expect(t, ErrFull, 0)
		require.EqualValues(t, 1, k.KeptOut())
		time.Sleep(time.Nanosecond)
		beginKey(ctx, k, "new").expect(t, nil, 0)
		first.expect(t, nil, time.Second)
		second.expect(t, nil, 2*time.Second)
		require.Equal(t, 1, k.Len())
	})
}

func TestKeyedLeakyReleasesOnTimeAndThenHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 2000
		k := newKeyedLeaky(t, keys, LeakyConfig{Count: 1, Per: time.Second, Capacity: 1})
		var onTime atomic.Int64
		var wg sync.WaitGroup
		for i := range keys {
			wg.Go(func() {
				start, key := time.Now(), strconv.Itoa(i)
				if errors.Join(k.Wait(t.Context(), key), k.Wait(t.Context(), key)) == nil && time.Since(start) == time.Second {
					onTime.Add(1)
				}
			})
			time.Sleep(time.Microsecond)
		}
		wg.Wait()
		require.EqualValues(t, keys, onTime.Load())

		time.Sleep(2 * time.Second)
		synctest.Wait()
		for i := range k.shards { // Len would tidy up, which the timers must have done
			s := &k.shards[i]
			require.Empty(t, s.queues)
			require.LessOrEqual(t, cap(s.deadlines), 16)
			require.False(t, s.alarm.timer != nil && s.alarm.timer.Stop())
		}
	})
}

func TestKeyedLeakyKeepsItsRateOnLateTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const late = 1100 * time.Microsecond
		k, start := newKeyedLeaky(t, 1, LeakyConfig{Count: 10_000, Per: time.Second, Capacity: 1}), time.Now()
		k.shards[0].alarm.wake = func() { time.AfterFunc(late, k.shards[0].wake) }
		for range 1001 {
			require.NoError(t, k.Wait(t.Context(), "k"))
		}
		require.WithinRange(t, time.Now(), start.Add(100*time.Millisecond), start.Add(100*time.Millisecond+late))
	})
}
