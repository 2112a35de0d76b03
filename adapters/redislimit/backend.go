package redislimit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/ratelimit"
)

const (
	replyTimeout  = 500 * time.Millisecond // the silence after which a node counts as hung
	probeInterval = time.Second            // between the calls that try a hung node
	resendTimeout = time.Minute            // after which the client may not send a call again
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

	sharded atomic.Bool // one script cannot reach any two keys
	senders senderPool
	health  health
}

func newBackend(client redis.Scripter, prefix string, outage Outage) (*backend, error) {
	switch {
	case client == nil:
		return nil, errors.New("redislimit: the client is nil")
	case outage == nil:
		return nil, errors.New("redislimit: outage is nil; choose Fail, Admit, Refuse or Fallback")
	}
	b := &backend{client: client, outage: outage, senders: senderPool{prefix: prefix}, health: health{silent: map[string]silence{}}}
	b.fails = reflect.ValueOf(outage).Pointer() == reflect.ValueOf(Fail).Pointer()
	b.health.cluster, _ = client.(router)
	_, single := client.(interface{ Options() *redis.Options })
	b.sharded.Store(!single)
	return b, nil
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

// run runs a script, and returns its reply. The first key decides the node.
func (b *backend) run(ctx context.Context, script *redis.Script, keys []string, args ...any) (string, error) {
	if !b.fails {
		return b.runBriefly(ctx, script, keys, args...)
	}
	ctx, cancel := context.WithTimeout(ctx, resendTimeout)
	defer cancel()
	return b.send(ctx, script, keys, args).Text()
}

// send runs a script with the key and the number that once.lua needs.
func (b *backend) send(ctx context.Context, script *redis.Script, keys []string, args []any) *redis.Cmd {
	s := b.senders.get()
	defer b.senders.put(s)
	s.calls++
	keys = slices.Concat(keys[:1], []string{s.receiptKey(keys[0])}, keys[1:])
	return script.Run(ctx, b.client, keys, slices.Concat([]any{pack(nil, s.calls)}, args)...)
}

// runBriefly is run, but gives up on a node that is slow or known to be hung.
func (b *backend) runBriefly(ctx context.Context, script *redis.Script, keys []string, args ...any) (string, error) {
	start, node := time.Now(), b.health.node(ctx, keys[0])
	if !b.health.mayTry(node, start) {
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
		b.health.loadMap(ctx)
		cmd := b.send(ctx, script, keys, args)
		if cmd.Err() == nil && ctx.Err() == nil {
			b.health.answered(node)
		}
		done <- cmd
	}()
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case cmd := <-done:
		if cmd.Err() != nil && time.Since(start) >= wait {
			b.health.unanswered(node, start)
		}
		return cmd.Text()
	case <-timer.C:
		b.health.unanswered(node, start)
		return "", errSilent
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
