package ratelimit

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A call is a Wait in a goroutine of its own.
type call struct {
	cancel func()
	done   chan struct{}
	err    error
	took   time.Duration
}

// begin starts wait, and returns once it has blocked or ended.
func begin(ctx context.Context, wait func(context.Context) error) *call {
	ctx, cancel := context.WithCancel(ctx)
	c := &call{cancel: func() { cancel(); synctest.Wait() }, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer cancel()
		start := time.Now()
		c.err = wait(ctx)
		c.took = time.Since(start)
	}()
	synctest.Wait()
	return c
}

// expect checks how the call ends, and how long after it began.
func (c *call) expect(t *testing.T, err error, took time.Duration) {
	t.Helper()
	<-c.done
	require.ErrorIs(t, c.err, err)
	require.Equal(t, took, c.took)
}

func beginWait(ctx context.Context, b *TokenBucket, n int64) *call {
	return begin(ctx, func(ctx context.Context) error { return b.Wait(ctx, n) })
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// emptyBucket gains one token a second, up to ten.
func emptyBucket(t *testing.T) *TokenBucket {
	b := newBucket(t, Limit{Count: 1, Per: time.Second, Burst: 10})
	require.NoError(t, b.Wait(t.Context(), 10))
	return b
}

func TestWaitersGoInOrderAndFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		large, small := beginWait(t.Context(), b, 10), beginWait(t.Context(), b, 1)
		time.Sleep(5 * time.Second)
		require.False(t, b.Allow(), "the five tokens are promised")
		require.Equal(t, Decision{Limit: 10, RetryAfter: 7 * time.Second, ResetAfter: 16 * time.Second}, mustTake(t, b, 1))
		require.True(t, mustTake(t, b, 0).OK)
		require.NoError(t, b.Wait(t.Context(), 0))
		large.expect(t, nil, 10*time.Second)
		small.expect(t, nil, 11*time.Second)
		require.False(t, b.Allow())
	})
}

func TestCancelledWaiterFreesPlaceAndTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := emptyBucket(t), t.Context()
		first, second, third, fourth := beginWait(ctx, b, 10), beginWait(ctx, b, 2), beginWait(ctx, b, 5), beginWait(ctx, b, 3)
		time.Sleep(3 * time.Second)
		third.cancel()
		first.cancel()
		first.expect(t, context.Canceled, 3*time.Second)
		third.expect(t, context.Canceled, 3*time.Second)
		second.expect(t, nil, 3*time.Second)
		fourth.expect(t, nil, 5*time.Second)
	})
}

func TestWaitDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		beginWait(within(t, 2*time.Second-1), b, 2).expect(t, context.DeadlineExceeded, 0)
		beginWait(within(t, 2*time.Second), b, 2).expect(t, nil, 2*time.Second)
		time.Sleep(time.Second)
		beginWait(within(t, -1), b, 1).expect(t, context.DeadlineExceeded, 0)
		require.Equal(t, 1, drain(b))
	})
}

func TestSetLimitReachesWaiters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, ctx := emptyBucket(t), t.Context()
		first, tooLarge, last := beginWait(ctx, b, 3), beginWait(ctx, b, 9), beginWait(ctx, b, 1)
		time.Sleep(time.Second)
		require.NoError(t, b.SetLimit(Limit{Count: 10, Per: time.Second, Burst: 5}))
		tooLarge.expect(t, ErrTooLarge, time.Second)
		first.expect(t, nil, 1200*time.Millisecond)
		last.expect(t, nil, 1300*time.Millisecond)

		stranded := beginWait(ctx, b, 1)
		require.NoError(t, b.SetLimit(Limit{Burst: 5}))
		stranded.expect(t, ErrTooLarge, 0)
	})
}

func TestRefundGoesToWaitersFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		first, second := beginWait(t.Context(), b, 8), beginWait(t.Context(), b, 5)
		require.NoError(t, b.Refund(1000)) // ten fit
		require.False(t, b.Allow())
		first.expect(t, nil, 0)
		second.expect(t, nil, 3*time.Second)
	})
}

func TestLateTimerCostsNoTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := emptyBucket(t)
		b.alarm.wake = func() { time.AfterFunc(4*time.Second, b.wake) }
		first, second := beginWait(t.Context(), b, 10), beginWait(t.Context(), b, 1)
		first.expect(t, nil, 14*time.Second)
		second.expect(t, nil, 14*time.Second)
		require.Equal(t, 3, drain(b))
	})
}

// The model steps through time one token at a go, and serves a plain slice.
func TestWaitMatchesModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type waiting struct {
			*call
			n, since int
		}
		rng := rand.New(rand.NewPCG(5, 0))
		b, tokens := emptyBucket(t), 0
		var line []waiting
		for now := 0; now < 2000 || len(line) > 0; {
			switch op := rng.IntN(10); {
			case op < 2 && now < 2000:
				n := 1 + rng.IntN(10)
				line = append(line, waiting{beginWait(t.Context(), b, int64(n)), n, now})
			case op == 2 && len(line) > 0:
				i := rng.IntN(len(line))
				line[i].cancel()
				line[i].expect(t, context.Canceled, time.Duration(now-line[i].since)*time.Second)
				line = slices.Delete(line, i, i+1)
			case op == 3:
				want := len(line) == 0 && tokens > 0
				require.Equal(t, want, b.Allow())
				if want {
					tokens--
				}
			default:
				time.Sleep(time.Second)
				now, tokens = now+1, min(tokens+1, 10)
			}
			for ; len(line) > 0 && line[0].n <= tokens; line = line[1:] {
				tokens -= line[0].n
				line[0].expect(t, nil, time.Duration(now-line[0].since)*time.Second)
			}
		}
	})
}
