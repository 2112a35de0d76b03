package shortener

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
)

// A cache keeps live links. It keeps no other answer, so a link that another
// server has just made is always found. Goroutines may share it.
//
// otter holds the links and chooses which to evict. The sharing of reads for a
// miss is done here, because otter's loader lacks two guarantees. A caller is
// never told "not found" by a read that began before it asked. And it does not
// fail just because the caller who started the read gave up.
type cache struct {
	load    func(ctx context.Context, code string) (Link, error)
	ttl     time.Duration
	entries *otter.Cache[string, cacheEntry]

	mu    sync.Mutex // guards reads, and puts the changes to entries in order
	reads map[string]*sharedRead
}

type cacheEntry struct {
	link  Link
	asked time.Time // when the read began
}

// A sharedRead is one call to load, which concurrent misses share.
type sharedRead struct {
	cacheEntry
	err      error
	answered bool // false if the caller who made it gave up
	done     chan struct{}
}

// newCache returns a cache of size links, above zero, that trusts each for ttl.
func newCache(load func(context.Context, string) (Link, error), size int, ttl time.Duration) *cache {
	return &cache{load: load, ttl: ttl, reads: map[string]*sharedRead{}, entries: otter.Must(&otter.Options[string, cacheEntry]{
		MaximumSize: size,
		Executor:    func(upkeep func()) { upkeep() }, // with this and no expiry of otter's, nothing runs in the background
	})}
}

// get returns the cached link if it is fresh, and otherwise what load returns.
func (c *cache) get(ctx context.Context, code string) (link Link, err error) {
	for first := true; ; first = false {
		now := time.Now()
		if e, ok := c.entries.GetIfPresent(code); ok && now.Sub(e.asked) < c.ttl && now.Before(e.link.Expires) {
			return e.link, nil
		}

		c.mu.Lock()
		r, underWay := c.reads[code]
		if !underWay {
			code = strings.Clone(code) // it may be part of a whole request, which an entry would keep alive
			r = &sharedRead{cacheEntry: cacheEntry{asked: now}, done: make(chan struct{})}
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
		outdated := first && isAbsent(r.err) || r.err == nil && !time.Now().Before(r.link.Expires)
		if r.answered && !outdated {
			return r.link, r.err
		}
	}
}

// fetch carries out r, and keeps the answer unless the code was forgotten meanwhile.
func (c *cache) fetch(ctx context.Context, code string, r *sharedRead) {
	defer func() { // deferred, so that a panic in the store leaves nobody waiting
		c.mu.Lock()
		defer c.mu.Unlock()
		close(r.done)
		if c.reads[code] != r {
			return
		}
		delete(c.reads, code)
		switch {
		case r.answered && r.err == nil:
			c.entries.Set(code, r.cacheEntry)
		case isAbsent(r.err):
			c.entries.Invalidate(code)
		}
	}()
	r.link, r.err = c.load(ctx, code)
	r.answered = r.err == nil || ctx.Err() == nil
}

// forget makes the next get of code read the store.
func (c *cache) forget(code string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Invalidate(code)
	delete(c.reads, code)
}

func isAbsent(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrGone) }
