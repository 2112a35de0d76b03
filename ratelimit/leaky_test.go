package ratelimit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func newLeaky(t testing.TB, c LeakyConfig) *LeakyBucket {
	b, err := NewLeakyBucket(c)
	require.NoError(t, err)
	return b
}

func burst(t *testing.T, b *LeakyBucket, n int) []*call {
	calls := make([]*call, n)
	for i := range calls {
		calls[i] = begin(t.Context(), b.Wait)
	}
	return calls
}

func TestBadLeakyConfig(t *testing.T) {
	for want, c := range map[string]LeakyConfig{
		"Count 0":     {Per: time.Second},
		"Per 0s":      {Count: 1},
		"Capacity -1": {Count: 1, Per: time.Second, Capacity: -1},
		"MaxWait -1s": {Count: 1, Per: time.Second, MaxWait: -time.Second},
	} {
		_, err := NewLeakyBucket(c)
		require.ErrorContains(t, err, want)
	}
}

func TestLeakySpacesEvenlyAndEarnsNothingIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLeaky(t, LeakyConfig{Count: 3, Per: time.Second, Capacity: 3})
		for _, idle := range []time.Duration{0, 333_333_334, 340 * time.Millisecond, day} {
			time.Sleep(idle)
			calls := burst(t, b, 4)
			require.Equal(t, 3, b.Len())
			for i, want := range []time.Duration{0, 333_333_334, 666_666_667, time.Second} {
				calls[i].expect(t, nil, want)
			}
			require.Zero(t, b.Len())
		}
	})
}

func TestLeakyQueueSize(t *testing.T) {
	const full = -1
	for _, c := range []struct {
		config LeakyConfig
		turns  []time.Duration // of five requests that come together, in seconds
	}{
		{LeakyConfig{}, []time.Duration{0, full, full, full, full}},
		{LeakyConfig{DropOldest: true}, []time.Duration{0, full, full, full, full}},
		{LeakyConfig{Capacity: 2}, []time.Duration{0, 1, 2, full, full}},
		{LeakyConfig{Capacity: 2, DropOldest: true}, []time.Duration{0, full, full, 1, 2}},
		{LeakyConfig{MaxWait: 3 * time.Second}, []time.Duration{0, 1, 2, 3, full}},
		{LeakyConfig{MaxWait: 3*time.Second - 1, Capacity: 9}, []time.Duration{0, 1, 2, full, full}},
		{LeakyConfig{MaxWait: time.Hour, Capacity: 1}, []time.Duration{0, 1, full, full, full}},
		{LeakyConfig{MaxWait: 2 * time.Second, DropOldest: true}, []time.Duration{0, full, full, 1, 2}},
		{LeakyConfig{MaxWait: time.Millisecond, DropOldest: true}, []time.Duration{0, full, full, full, full}},
	} {
		bubble(t, c.config, func(t *testing.T) {
			c.config.Count, c.config.Per = 1, time.Second
			for i, call := range burst(t, newLeaky(t, c.config), 5) {
				if c.turns[i] == full {
					call.expect(t, ErrFull, 0)
				} else {
					call.expect(t, nil, c.turns[i]*time.Second)
				}
			}
		})
	}
}

func TestLeakyCancelFreesPlaceAndTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLeaky(t, LeakyConfig{Count: 1, Per: time.Second, Capacity: 4})
		calls := burst(t, b, 5)
		calls[1].cancel()
		calls[3].cancel()
		more := burst(t, b, 3)
		calls[1].expect(t, context.Canceled, 0)
		calls[2].expect(t, nil, time.Second)
		calls[4].expect(t, nil, 2*time.Second)
		more[0].expect(t, nil, 3*time.Second)
		more[1].expect(t, nil, 4*time.Second)
		more[2].expect(t, ErrFull, 0)
	})
}

func TestLeakyHopelessDeadlineFailsAtOnceAndDropsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newLeaky(t, LeakyConfig{Count: 1, Per: time.Second, Capacity: 2, DropOldest: true})
		begin(within(t, -1), b.Wait).expect(t, context.DeadlineExceeded, 0)
		calls := burst(t, b, 3)
		begin(within(t, 2*time.Second-1), b.Wait).expect(t, context.DeadlineExceeded, 0)
		for i, c := range calls {
			c.expect(t, nil, time.Duration(i)*time.Second)
		}
		begin(within(t, time.Second), b.Wait).expect(t, nil, time.Second)
	})
}

// lateLeaky lets out 10,000 a second, on a timer that always fires late.
func lateLeaky(t *testing.T, late time.Duration) *LeakyBucket {
	b := newLeaky(t, LeakyConfig{Count: 10_000, Per: time.Second, Capacity: 1000})
	b.alarm.wake = func() { time.AfterFunc(late, b.wake) }
	return b
}

func TestLeakyKeepsItsRateOnLateTimers(t *testing.T) {
	const gap = 100 * time.Microsecond
	for _, late := range []time.Duration{0, 1100 * time.Microsecond, 16 * time.Millisecond} {
		for _, callers := range []int{1, 50} {
			bubble(t, []any{late, callers}, func(t *testing.T) {
				b, start := lateLeaky(t, late), time.Now()
				var gone atomic.Int64
				var wg sync.WaitGroup
				for range callers {
					wg.Go(func() {
						for range 10_000 / callers {
							err := b.Wait(t.Context())
							if turn := time.Duration(gone.Add(1)-1) * gap; err != nil || time.Since(start) < turn {
								t.Errorf("went at %v, for a turn at %v: %v", time.Since(start), turn, err)
							}
						}
					})
				}
				wg.Wait()
				require.LessOrEqual(t, time.Since(start), time.Second+late)
				time.Sleep(late) // lets the last late timers end
			})
		}
	}
}

func TestLeakyForgetsLatenessWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := lateLeaky(t, 5*time.Millisecond)
		burst(t, b, 2)[1].expect(t, nil, 5100*time.Microsecond)
		time.Sleep(100 * time.Microsecond)
		calls := burst(t, b, 3)
		require.Equal(t, 2, b.Len())
		<-calls[2].done
	})
}

func TestLeakyDoesNotMakeUpForALongPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := lateLeaky(t, time.Minute)
		calls := burst(t, b, 1001)
		<-calls[1].done
		require.Equal(t, 1000-501, b.Len(), "50 ms of turns, both ends included")
		<-calls[1000].done
	})
}

// On the real clock, timers, drops and cancellations race with each other.
func TestLeakyAccountsForEveryRequest(t *testing.T) {
	start := time.Now()
	b := newLeaky(t, LeakyConfig{Count: 20_000, Per: time.Second, Capacity: 8, DropOldest: true})
	var gone atomic.Int64
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			for range 200 {
				ctx, cancel := context.WithCancel(t.Context())
				timer := time.AfterFunc(time.Duration(i)*100*time.Microsecond, cancel)
				if err := b.Wait(ctx); err == nil {
					gone.Add(1)
				} else if !errors.Is(err, ErrFull) && !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
				timer.Stop()
				cancel()
			}
		})
	}
	wg.Wait()
	require.Zero(t, b.Len())
	require.Positive(t, gone.Load())
	require.LessOrEqual(t, float64(gone.Load()), 1+20_000*time.Since(start).Seconds())
}
