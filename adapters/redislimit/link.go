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
	patience = 500 * time.Millisecond // the silence after which Redis counts as hung
	respite  = time.Second            // between the calls that try a hung Redis
)

var (
	errSilent = errors.New("no reply from Redis in time")
	errZero   = errors.New("redislimit: the limiter is a zero value; make it with its New function")
)

// A link runs scripts in Redis, and turns to an Outage when it cannot.
// That of a zero limiter is nil.
type link struct {
	client redis.Scripter
	outage Outage
	fails  bool // the outage is Fail, so there is no answer to give up early for

	mu          sync.Mutex
	silentSince time.Time // when the first call still unanswered began, or zero
	nextTry     time.Time // zero unless Redis counts as hung
}

func newLink(client redis.Scripter, outage Outage) (*link, error) {
	switch {
	case client == nil:
		return nil, errors.New("redislimit: the client is nil")
	case outage == nil:
		return nil, errors.New("redislimit: outage is nil; choose Fail, Admit, Refuse or Fallback")
	}
	fails := reflect.ValueOf(outage).Pointer() == reflect.ValueOf(Fail).Pointer()
	return &link{client: client, outage: outage, fails: fails}, nil
}

// checkTokens reports why n tokens cannot be asked of a bucket of size burst.
func (l *link) checkTokens(n, burst int64) error {
	switch {
	case l == nil:
		return errZero
	case n < 0:
		return fmt.Errorf("redislimit: token count %d is negative", n)
	case n > burst:
		return fmt.Errorf("%w: %d tokens is above Burst %d", ratelimit.ErrTooLarge, n, burst)
	}
	return nil
}

// check reports why a call cannot begin.
func (l *link) check(ctx context.Context) error {
	if l == nil {
		return errZero
	}
	return ctx.Err()
}

// decide returns the decision of ask, or of the outage if ask fails.
func (l *link) decide(ctx context.Context, key string, n int64, ask func() (ratelimit.Decision, error)) (ratelimit.Decision, error) {
	if err := l.check(ctx); err != nil {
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
	return l.outage(ctx, key, n, fmt.Errorf("redislimit: %w", err))
}

// peek is decide for a call that takes nothing, and is OK if a token is there.
func (l *link) peek(ctx context.Context, key string, ask func() (ratelimit.Decision, error)) (ratelimit.Decision, error) {
	d, err := l.decide(ctx, key, 0, ask)
	if d.OK && d.Limit > 0 && d.Remaining == 0 { // a fallback, which was asked for no tokens
		d.OK, d.RetryAfter = false, d.ResetAfter
	}
	return d, err
}

// do makes a change, for which no outage can stand in.
func (l *link) do(ctx context.Context, change func() error) error {
	if err := l.check(ctx); err != nil {
		return err
	}
	if err := change(); err != nil {
		return fmt.Errorf("redislimit: %w", err)
	}
	return nil
}

func (l *link) delete(ctx context.Context, key string) error {
	return l.do(ctx, func() error {
		_, err := l.run(ctx, deleteScript, key)
		return err
	})
}

// run runs a script on one key, and returns its reply.
func (l *link) run(ctx context.Context, script *redis.Script, key string, args ...any) (string, error) {
	if l.fails {
		return script.Run(ctx, l.client, []string{key}, args...).Text()
	}
	start := time.Now()
	if !l.mayTry(start) {
		return "", errSilent
	}
	wait, parent := patience, ctx
	if deadline, ok := ctx.Deadline(); ok && deadline.Sub(start)/2 < patience {
		// The call outlives a hurried caller, to show whether Redis is well.
		wait, parent = deadline.Sub(start)/2, context.WithoutCancel(ctx)
	}
	// The call has its own goroutine, since by default the driver ignores deadlines.
	done := make(chan *redis.Cmd, 1)
	go func() {
		ctx, cancel := context.WithTimeout(parent, patience)
		defer cancel()
		cmd := script.Run(ctx, l.client, []string{key}, args...)
		if cmd.Err() == nil && ctx.Err() == nil {
			l.answered()
		}
		done <- cmd
	}()
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case cmd := <-done:
		if cmd.Err() != nil && time.Since(start) >= wait {
			l.unanswered(start)
		}
		return cmd.Text()
	case <-timer.C:
		l.unanswered(start)
		return "", errSilent
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// mayTry reports whether a call should go to Redis.
func (l *link) mayTry(now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Before(l.nextTry) {
		return false
	}
	if !l.nextTry.IsZero() {
		l.nextTry = now.Add(respite)
	}
	return true
}

func (l *link) answered() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silentSince, l.nextTry = time.Time{}, time.Time{}
}

// unanswered notes that a call which began at start has been given up.
func (l *link) unanswered(start time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.silentSince.IsZero() || start.Before(l.silentSince) {
		l.silentSince = start
	}
	if now := time.Now(); now.Sub(l.silentSince) >= patience {
		l.nextTry = now.Add(respite)
	}
}
