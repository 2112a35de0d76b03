package shortener

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sysalgo/sysalgo/bloom"
)

// A cache keeps the live links that were used most recently. It keeps no other
// answer, so a link that another server has just made is always found.
//
// A link is admitted the second time it is read, so a crawl that reads each
// once cannot flush the hot ones. A Bloom filter remembers the first times.
type cache struct {
	load func(context.Context, string) (Link, error)
	size int
	ttl  time.Duration

	mu      sync.Mutex
	entries map[string]*list.Element // each holds a *cached
	recency list.List                // most recent first
	reads   map[string]*read
	seen    *bloom.Filter
	added   int // codes in seen
}

type cached struct {
	link Link
	read time.Time // when the store was asked
}

// A read is one call to the store, which concurrent misses share.
type read struct {
	done     chan struct{}
	link     Link
	err      error
	answered bool // false if the caller who made it gave up
}

func newCache(load func(context.Context, string) (Link, error), size int, ttl time.Duration) (*cache, error) {
	c := &cache{load: load, size: size, ttl: ttl, entries: map[string]*list.Element{}, reads: map[string]*read{}}
	var err error
	if c.seen, err = bloom.New(uint64(c.window()), 1e-4); err != nil {
		return nil, fmt.Errorf("shortener: CacheSize %d: %w", size, err)
	}
	return c, nil
}

// window is how many first reads are remembered before all are forgotten.
func (c *cache) window() int { return max(4*c.size, 1024) }

func (c *cache) resolve(ctx context.Context, code string) (Link, error) {
	for first := true; ; first = false {
		c.mu.Lock()
		now := time.Now()
		if el, ok := c.entries[code]; ok {
			if e := el.Value.(*cached); now.Sub(e.read) < c.ttl && now.Before(e.link.Expires) {
				c.recency.MoveToFront(el)
				c.mu.Unlock()
				return e.link, nil
			}
		}
		r, underWay := c.reads[code]
		if !underWay {
			code = strings.Clone(code) // it may be part of a whole request, which an entry would keep alive
			r = &read{done: make(chan struct{})}
			c.reads[code] = r
		}
		c.mu.Unlock()

		if !underWay {
			c.fetch(ctx, code, r, now)
			return r.link, r.err
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			return Link{}, fmt.Errorf("shortener: reading %q: %w", code, ctx.Err())
		}
		// A read that began before this call may have missed a link that was
		// made since. Any later read began after it, and can be believed.
		outdated := first && isDenial(r.err) || r.err == nil && !time.Now().Before(r.link.Expires)
		if r.answered && !outdated {
			return r.link, r.err
		}
	}
}

// fetch carries out r, and keeps the answer unless the code was forgotten meanwhile.
func (c *cache) fetch(ctx context.Context, code string, r *read, start time.Time) {
	defer func() { // deferred, so that a store that panics strands nobody
		c.mu.Lock()
		defer c.mu.Unlock()
		close(r.done)
		if c.reads[code] != r {
			return
		}
		delete(c.reads, code)
		switch {
		case r.answered && r.err == nil:
			c.keep(&cached{r.link, start})
		case isDenial(r.err):
			c.drop(code)
		}
	}()
	r.link, r.err = c.load(ctx, code)
	r.answered = r.err == nil || ctx.Err() == nil
}

func (c *cache) keep(e *cached) {
	code := e.link.Code
	if el, ok := c.entries[code]; ok {
		el.Value = e
		c.recency.MoveToFront(el)
		return
	}
	if c.added == c.window() {
		c.seen.Clear()
		c.added = 0
	}
	if c.seen.AddString(code) {
		c.added++
		return
	}
	if len(c.entries) == c.size {
		c.drop(c.recency.Back().Value.(*cached).link.Code)
	}
	c.entries[code] = c.recency.PushFront(e)
}

func (c *cache) drop(code string) {
	if el, ok := c.entries[code]; ok {
		c.recency.Remove(el)
		delete(c.entries, code)
	}
}

// forget makes the next resolve of code ask the store afresh.
func (c *cache) forget(code string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(code)
	delete(c.reads, code)
}

func isDenial(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrGone) }
