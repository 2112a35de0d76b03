package redislimit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

const (
	replyTimeout  = 500 * time.Millisecond // the silence after which Redis counts as hung
	probeInterval = time.Second            // between the calls that try a hung Redis
)

var (
	errSilent = errors.New("no reply from Redis in time")
	errZero   = errors.New("redislimit: the limiter is a zero value; make it with its New function")
)

// A backend runs scripts in Redis, and turns to an Outage when it cannot.
// That of a zero limiter is nil.
type backend struct {
	client redis.Scripter
	outage Outage
	fails  bool // the outage is Fail, so there is no answer to give up early for

	mu          sync.Mutex
	silentSince time.Time // when the first call still unanswered began, or zero
	nextTry     time.Time // zero unless Redis counts as hung
}

func newBackend(client redis.Scripter, outage Outage) (*backend, error) {
	switch {
	case client == nil:
		return nil, errors.New("redislimit: the client is nil")
	case outage == nil:
		return nil, errors.New("redislimit: outage is nil; choose Fail, Admit, Refuse or Fallback")
	}
	fails := reflect.ValueOf(outage).Pointer() == reflect.ValueOf(Fail).Pointer()
	return &backend{client: client, outage: outage, fails: fails}, nil
}

// checkTokens reports why n tokens cannot be asked of a bucket of size burst.
func (b *backend) checkTokens(n, burst int64) error {
	switch {
	case b == nil:
		return errZero
	case n < 0:
		return fmt.Errorf("redislimit: token count %d is negative", n)
	case n > burst:
		return fmt.Errorf("%w: %d tokens is above Burst %d", ratelimit.ErrTooLarge, n, burst)
	}
	return nil
}

// check reports why a call cannot begin.
func (b *backend) check(ctx context.Context) error {
	if b == nil {
		return errZero
	}
	return ctx.Err()
}

// decide returns the decision of ask, or of the outage if ask fails.
func (b *backend) decide(ctx context.Context, key string, n int64, ask func() (ratelimit.Decision, error)) (ratelimit.Decision, error) {
	if err := b.check(ctx); err != nil {
		return ratelimit.Decision{}, err
	}
	d, err := ask()
	switch {
	case err == nil:
		return d, nil
	case errors.Is(ctx.Err(), context.Canceled):
		// A caller who hangs up must not get past the limit by way of Admit.
		return ratelimit.Decision{}, ctx.Err()
	}
	return b.outage(ctx, key, n, fmt.Errorf("redislimit: %w", err))
}

// peek is decide for a call that takes nothing, and is OK if a token is there.
func (b *backend) peek(ctx context.Context, key string, ask func() (ratelimit.Decision, error)) (ratelimit.Decision, error) {
	d, err := b.decide(ctx, key, 0, ask)
	if d.OK && d.Limit > 0 && d.Remaining == 0 { // a fallback, which was asked for no tokens
		d.OK, d.RetryAfter = false, d.ResetAfter
	}
	return d, err
}

// do makes a change, for which no outage can stand in.
func (b *backend) do(ctx context.Context, change func() error) error {
	if err := b.check(ctx); err != nil {
		return err
	}
	if err := change(); err != nil {
		return fmt.Errorf("redislimit: %w", err)
	}
	return nil
}

func (b *backend) delete(ctx context.Context, key string) error {
	return b.do(ctx, func() error {
		_, err := b.run(ctx, deleteScript, key)
		return err
	})
}

// run runs a script on one key, and returns its reply.
func (b *backend) run(ctx context.Context, script *redis.Script, key string, args ...any) (string, error) {
	if b.fails {
		return script.Run(ctx, b.client, []string{key}, args...).Text()
	}
	start := time.Now()
	if !b.mayTry(start) {
		return "", errSilent
	}
	wait, parent := replyTimeout, ctx
	if deadline, ok := ctx.Deadline(); ok && deadline.Sub(start)/2 < replyTimeout {
		// The call outlives a hurried caller, to show whether Redis is well.
		wait, parent = deadline.Sub(start)/2, context.WithoutCancel(ctx)
	}
	// The call has its own goroutine, since by default the driver ignores deadlines.
	done := make(chan *redis.Cmd, 1)
	go func() {
		ctx, cancel := context.WithTimeout(parent, replyTimeout)
		defer cancel()
		cmd := script.Run(ctx, b.client, []string{key}, args...)
		if cmd.Err() == nil && ctx.Err() == nil {
			b.answered()
		}
		done <- cmd
	}()
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case cmd := <-done:
		if cmd.Err() != nil && time.Since(start) >= wait {
			b.unanswered(start)
		}
		return cmd.Text()
	case <-timer.C:
		b.unanswered(start)
		return "", errSilent
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// mayTry reports whether a call should go to Redis.
func (b *backend) mayTry(now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Before(b.nextTry) {
		return false
	}
	if !b.nextTry.IsZero() {
		b.nextTry = now.Add(probeInterval)
	}
	return true
}

func (b *backend) answered() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.silentSince, b.nextTry = time.Time{}, time.Time{}
}

// unanswered notes that a call which began at start has been given up.
func (b *backend) unanswered(start time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.silentSince.IsZero() || start.Before(b.silentSince) {
		b.silentSince = start
	}
	if now := time.Now(); now.Sub(b.silentSince) >= replyTimeout {
		b.nextTry = now.Add(probeInterval)
	}
}
