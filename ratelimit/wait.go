package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Waiter keeps a separate queue for each key, and lets each out at its own
// pace. [KeyedLeaky] is one. Goroutines may share a Waiter.
type Waiter interface {
	// Wait blocks until it is the caller's turn among those with this key.
	// An error means that the request must not go: the queue is full
	// ([ErrFull]), ctx has ended or would end first, or the Waiter could not
	// decide.
	Wait(ctx context.Context, key string) error
}

// Wait blocks until l admits n tokens for key. It sleeps for the RetryAfter of
// each refusal and asks again, so callers are not served in order, and each
// asks once for every caller that gets in first. For many callers on one key,
// use a [Waiter] or [TokenBucket.Wait].
//
// It returns any error of l, and ctx.Err() if ctx ends. It fails at once if the
// tokens would come after the deadline of ctx ([context.DeadlineExceeded]), or
// never ([ErrTooLarge]).
func Wait(ctx context.Context, l Limiter, key string, n int64) error {
	if l == nil {
		return errors.New("ratelimit: the limiter is nil")
	}
	for ctx.Err() == nil {
		d, err := l.Take(ctx, key, n)
		switch {
		case err != nil || d.OK:
			return err
		case d.RetryAfter == Never:
			return fmt.Errorf("%w: the limiter will not refill by %d tokens", ErrTooLarge, n)
		case d.RetryAfter <= 0: // a Limiter that cannot say when
			d.RetryAfter = 10 * time.Millisecond
		}
		if err := checkDeadline(ctx, d.RetryAfter); err != nil {
			return err
		}
		select {
		case <-time.After(d.RetryAfter):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
