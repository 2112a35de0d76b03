package shortener

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

type slowLeaser struct {
	MemoryStore
	delay time.Duration
	calls atomic.Int64
}

func (l *slowLeaser) Lease(ctx context.Context, n uint64) (uint64, error) {
	l.calls.Add(1)
	select {
	case <-time.After(l.delay):
	case <-ctx.Done():
	}
	return l.MemoryStore.Lease(ctx, n)
}

func TestNumbersAreNeverRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaser := &slowLeaser{delay: time.Millisecond}
		servers := []*counter{{leaser: leaser, size: 20}, {leaser: leaser, size: 20}}
		taken := make([][]uint64, 8)
		together(8, func(i int) {
			for len(taken[i]) < 200 { // a range this small can be gone before a waiter wakes
				if n, ok := servers[i%2].take(t.Context()); ok {
					taken[i] = append(taken[i], n)
				}
			}
		})
		all := slices.Concat(taken...)
		slices.Sort(all)
		require.Len(t, slices.Compact(all), 1600)
		require.LessOrEqual(t, leaser.calls.Load(), int64(1600/20+4))
	})
}

func TestNextRangeIsFetchedAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaser := &slowLeaser{delay: time.Millisecond}
		c := &counter{leaser: leaser, size: 10}
		requireInstant := func(from, to uint64) {
			start := time.Now()
			for want := from; want <= to; want++ {
				n, ok := c.take(t.Context())
				require.True(t, ok)
				require.Equal(t, want, n)
			}
			require.Zero(t, time.Since(start))
		}
		c.take(t.Context())
		requireInstant(1, 4)
		go c.take(t.Context())
		synctest.Wait()
		require.EqualValues(t, 2, leaser.calls.Load())
		requireInstant(5, 7)
		time.Sleep(time.Second)
		requireInstant(9, 14)
	})
}

func TestLeaserIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaser := &slowLeaser{delay: time.Hour}
		s := newShortener(t, NewMemoryStore(), Config{Strategy: CounterCodes(leaser, testKey)})
		start := time.Now()
		for range 100 {
			requireResolves(t, s, shorten(t, s, Request{URL: page}))
		}
		require.Equal(t, leaseTimeout, time.Since(start))
		require.EqualValues(t, 1, leaser.calls.Load())

		time.Sleep(leaseBackoff)
		hurried, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, err := s.Shorten(hurried, Request{URL: page})
		require.NoError(t, err, "the lease must leave time for the write")

		leaser.delay = 0
		time.Sleep(leaseBackoff)
		require.Equal(t, "DBEnDrz", shorten(t, s, Request{URL: page}).Code)
	})
}
