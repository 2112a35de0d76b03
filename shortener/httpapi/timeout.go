package httpapi

import (
	"context"
	"sync"
	"time"
)

// A timeout is the context that context.WithTimeout returns, but it sets its
// timer only when somebody waits on it. A store that answers from memory never
// waits, and a timer for each request makes its redirects several percent slower.
type timeout struct {
	parent   context.Context
	deadline time.Time

	mu      sync.Mutex
	timed   context.Context // nil until it is needed
	cancel  context.CancelFunc
	stopped bool
}

func withTimeout(parent context.Context, d time.Duration) *timeout {
	t := &timeout{parent: parent, deadline: time.Now().Add(d)}
	if sooner, ok := parent.Deadline(); ok && sooner.Before(t.deadline) {
		t.deadline = sooner
	}
	return t
}

func (t *timeout) Deadline() (time.Time, bool) { return t.deadline, true }
func (t *timeout) Done() <-chan struct{}       { return t.current(true).Done() }
func (t *timeout) Value(key any) any           { return t.current(false).Value(key) }

func (t *timeout) Err() error {
	if t.parent.Err() != nil || time.Until(t.deadline) <= 0 {
		return t.current(true).Err()
	}
	return t.current(false).Err()
}

// current returns the context with the timer, or the parent if no timer is needed yet.
func (t *timeout) current(needed bool) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timed == nil {
		if !needed && !t.stopped {
			return t.parent
		}
		t.timed, t.cancel = context.WithDeadline(t.parent, t.deadline)
		if t.stopped {
			t.cancel()
		}
	}
	return t.timed
}

// stop cancels t.
func (t *timeout) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	if t.cancel != nil {
		t.cancel()
	}
}
