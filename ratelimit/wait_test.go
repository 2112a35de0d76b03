package ratelimit

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A vague limiter refuses a number of times, and does not say for how long.
type vague struct{ refusals int }

func (v *vague) Take(context.Context, string, int64) (Decision, error) {
	v.refusals--
	return Decision{OK: v.refusals < 0}, nil
}

func TestWaitOnAnyLimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wait := func(ctx context.Context, l Limiter, n int64) *call {
			return begin(ctx, func(ctx context.Context) error { return Wait(ctx, l, "k", n) })
		}
		q, ctx := newQuota(t, 1, 1, Day, time.UTC), t.Context()
		wait(ctx, q, 1).expect(t, nil, 0)
		wait(ctx, q, 1).expect(t, nil, day)

		k := newKeyed(t, 1, Limit{Count: 1, Per: time.Second, Burst: 5})
		wait(within(t, -1), k, 1).expect(t, context.DeadlineExceeded, 0)
		wait(ctx, k, 5).expect(t, nil, 0)
		wait(ctx, k, 6).expect(t, ErrTooLarge, 0)
		wait(within(t, 2*time.Second), k, 3).expect(t, context.DeadlineExceeded, 0)
		cancelled, overtaken := wait(ctx, k, 1), wait(ctx, k, 3)
		cancelled.cancel()
		cancelled.expect(t, context.Canceled, 0)
		wait(ctx, k, 2).expect(t, nil, 2*time.Second)
		overtaken.expect(t, nil, 5*time.Second)

		once := newKeyed(t, 1, Limit{Burst: 1})
		wait(ctx, once, 1).expect(t, nil, 0)
		wait(ctx, once, 1).expect(t, ErrTooLarge, 0)
		wait(ctx, &vague{3}, 1).expect(t, nil, 30*time.Millisecond)
		require.ErrorContains(t, Wait(ctx, nil, "k", 1), "nil")
	})
}
