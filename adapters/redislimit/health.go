package redislimit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// A router is a client that knows which node holds a key.
type router interface {
	MasterForKey(ctx context.Context, key string) (*redis.Client, error)
}

// A health knows which nodes are hung. The address "" stands for a single server,
// or for a whole Cluster until the client has its map of slots.
type health struct {
	cluster router // nil for any other client
	mapped  atomic.Bool

	mu     sync.Mutex
	silent map[string]silence // by address
}

type silence struct {
	since   time.Time // when the first call still unanswered began
	nextTry time.Time // zero unless the node counts as hung
}

// node returns the address of the node that holds key. It does not block.
func (h *health) node(ctx context.Context, key string) string {
	if h.mapped.Load() {
		if node, err := h.cluster.MasterForKey(ctx, key); err == nil {
			return node.Options().Addr
		}
	}
	return ""
}

// loadMap blocks until the client of a Cluster has its map of slots, or fails to.
func (h *health) loadMap(ctx context.Context) {
	if h.cluster != nil && !h.mapped.Load() {
		if _, err := h.cluster.MasterForKey(ctx, ""); err == nil {
			h.mapped.Store(true)
		}
	}
}

// mayTry reports whether a call should go to node.
func (h *health) mayTry(node string, now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.silent[node]
	if now.Before(s.nextTry) {
		return false
	}
	if !s.nextTry.IsZero() {
		h.silent[node] = silence{s.since, now.Add(probeInterval)}
	}
	return true
}

func (h *health) answered(node string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.silent, node)
}

// unanswered notes that a call to node, which began at start, has been given up.
func (h *health) unanswered(node string, start time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.silent[node]
	if s.since.IsZero() || start.Before(s.since) {
		s.since = start
	}
	if now := time.Now(); now.Sub(s.since) >= replyTimeout {
		s.nextTry = now.Add(probeInterval)
	}
	h.silent[node] = s
}
