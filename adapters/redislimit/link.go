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

var errSilent = errors.New("no reply from Redis in time")

// A link runs scripts in Redis, and turns to an Outage when it cannot.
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

// decide returns the decision of ask, or of the outage if ask fails.
func (l *link) decide(ctx context.Context, key string, n int64, ask func() (ratelimit.Decision, error)) (ratelimit.Decision, error) {
	if err := ctx.Err(); err != nil {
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
