package redislimit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/ratelimit"
)

func newWaiter(t *testing.T, c redis.Scripter, o Outage, config ratelimit.LeakyConfig) *Waiter {
	w, err := NewWaiter(c, "api:", o, config)
	require.NoError(t, err)
	return w
}

func (d deployment) testThreeBalancers(t *testing.T) {
	const gap = 10 * time.Millisecond
	var waits []time.Duration
	var mu sync.Mutex
	var wg sync.WaitGroup
	start := time.Now()
	for range 3 {
		w := newWaiter(t, d.connect(), Fail, ratelimit.LeakyConfig{Count: 1, Per: gap, Capacity: 11})
		for range 4 {
			wg.Go(func() {
				if err := w.Wait(t.Context(), "shared"); err != nil {
					t.Error(err)
				}
				mu.Lock()
				defer mu.Unlock()
				waits = append(waits, time.Since(start))
			})
		}
	}
	wg.Wait()
	slices.Sort(waits)
	for i, wait := range waits {
		require.GreaterOrEqual(t, wait, time.Duration(i)*gap-time.Microsecond, "none goes before its turn")
	}
}

func (d deployment) testCancelledTurn(t *testing.T) {
	const key = "api:turns:bob"
	w, ctx := newWaiter(t, d.newSetClock(), Fail, ratelimit.LeakyConfig{Count: 1, Per: time.Hour, Capacity: 2}), t.Context()
	stored := func() string { return fmt.Sprintf("%x", d.client.Get(ctx, key).Val()) }
	// book starts a request, and returns once that has a turn.
	book := func() (cancel func()) {
		before, done := stored(), make(chan error)
		ctx, stop := context.WithCancel(ctx)
		w := newWaiter(t, d.newSetClock(), Fail, ratelimit.LeakyConfig{Count: 1, Per: time.Hour, Capacity: 2})
		go func() { done <- w.Wait(ctx, "bob") }()
		require.Eventually(t, func() bool { return stored() != before }, time.Minute, time.Millisecond)
		return func() {
			stop()
			require.ErrorIs(t, <-done, context.Canceled)
		}
	}
	require.NoError(t, w.Wait(ctx, "bob"))
	brief, cancel := context.WithTimeout(ctx, 59*time.Minute)
	defer cancel()
	require.ErrorIs(t, w.Wait(brief, "bob"), context.DeadlineExceeded)

	cancelFirst, cancelLast := book(), book()
	cancelFirst()
	require.ErrorIs(t, w.Wait(ctx, "bob"), ratelimit.ErrFull, "a turn before another goes unused")
	cancelLast()
	require.Equal(t, "432d2651145610000000000000000000", stored()[64:96], "two hours from the start")
	require.Positive(t, d.client.PTTL(ctx, key).Val())
}

func TestWaiterInAnOutage(t *testing.T) {
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:0"})
	require.NoError(t, client.Close())
	c := ratelimit.LeakyConfig{Count: 1, Per: time.Hour}
	require.NoError(t, newWaiter(t, client, Admit, c).Wait(t.Context(), "k"))
	require.ErrorIs(t, newWaiter(t, client, Refuse, c).Wait(t.Context(), "k"), ratelimit.ErrFull)
	require.ErrorIs(t, newWaiter(t, client, Fail, c).Wait(t.Context(), "k"), redis.ErrClosed)
}

func TestNewWaiterRefuses(t *testing.T) {
	for want, c := range map[string]ratelimit.LeakyConfig{
		"Count 0":     {Per: time.Second},
		"Capacity -1": {Count: 1, Per: time.Second, Capacity: -1},
		"DropOldest":  {Count: 1, Per: time.Second, DropOldest: true},
		"100 years":   {Count: 1, Per: ratelimit.Never},
	} {
		_, err := NewWaiter(new(setClock), "", Fail, c)
		require.ErrorContains(t, err, want)
	}
}
