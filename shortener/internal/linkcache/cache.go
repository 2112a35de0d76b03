// Package linkcache keeps the links that are used most in memory.
//
// otter holds the links and chooses which to evict. This package shares the reads
// for a miss, because otter's own loader lacks two guarantees. A caller is never
// told "not found" by a read that began before it asked. And it does not fail
// just because the caller who started the read gave up.
package linkcache

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
)

// A Source is where links of type L come from.
type Source[L any] struct {
	// Load returns a live link.
	Load func(ctx context.Context, code string) (L, error)
	// Expires returns the first instant at which a link is gone.
	Expires func(L) time.Time
	// IsAbsent reports whether an error from Load says that there is no live link.
	IsAbsent func(error) bool
}

// A Cache keeps live links. It keeps no other answer, so a link that another
// server has just made is always found. Make one with [New]. Goroutines may
// share it.
type Cache[L any] struct {
	source  Source[L]
	ttl     time.Duration
	entries *otter.Cache[string, entry[L]]

	mu    sync.Mutex // guards reads, and puts the changes to entries in order
	reads map[string]*read[L]
}

type entry[L any] struct {
	link    L
	expires time.Time
	asked   time.Time // when the read began
}

// A read is one call to Load, which concurrent misses share.
type read[L any] struct {
	entry[L]
	err      error
	answered bool // false if the caller who made it gave up
	done     chan struct{}
}

// New returns a cache of size links, above zero, that trusts each for ttl.
func New[L any](source Source[L], size int, ttl time.Duration) *Cache[L] {
	return &Cache[L]{source: source, ttl: ttl, reads: map[string]*read[L]{}, entries: otter.Must(&otter.Options[string, entry[L]]{
		MaximumSize: size,
		Executor:    func(upkeep func()) { upkeep() }, // with this and no expiry of otter's, nothing runs in the background
	})}
}

// Get returns the cached link if it is fresh, and otherwise what Load returns.
func (c *Cache[L]) Get(ctx context.Context, code string) (link L, err error) {
	for first := true; ; first = false {
		now := time.Now()
		if e, ok := c.entries.GetIfPresent(code); ok && now.Sub(e.asked) < c.ttl && now.Before(e.expires) {
			return e.link, nil
		}

		c.mu.Lock()
		r, underWay := c.reads[code]
		if !underWay {
			code = strings.Clone(code) // it may be part of a whole request, which an entry would keep alive
			r = &read[L]{entry: entry[L]{asked: now}, done: make(chan struct{})}
			c.reads[code] = r
		}
		c.mu.Unlock()

		if !underWay {
			c.fetch(ctx, code, r)
			return r.link, r.err
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			return link, fmt.Errorf("shortener: reading %q: %w", code, ctx.Err())
		}
		// A read that began before this call may have missed a link that was
		// made since. Any later read began after it, and can be believed.
		outdated := first && c.source.IsAbsent(r.err) || r.err == nil && !time.Now().Before(r.expires)
		if r.answered && !outdated {
			return r.link, r.err
		}
	}
}

// fetch carries out r, and keeps the answer unless the code was forgotten meanwhile.
func (c *Cache[L]) fetch(ctx context.Context, code string, r *read[L]) {
	defer func() { // deferred, so that a source that panics strands nobody
		c.mu.Lock()
		defer c.mu.Unlock()
		close(r.done)
		if c.reads[code] != r {
			return
		}
		delete(c.reads, code)
		switch {
		case r.answered && r.err == nil:
			c.entries.Set(code, r.entry)
		case c.source.IsAbsent(r.err):
			c.entries.Invalidate(code)
		}
	}()
	r.link, r.err = c.source.Load(ctx, code)
	r.expires, r.answered = c.source.Expires(r.link), r.err == nil || ctx.Err() == nil
}

// Forget makes the next Get of code ask the source afresh.
func (c *Cache[L]) Forget(code string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Invalidate(code)
	delete(c.reads, code)
}
