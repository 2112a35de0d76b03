package consistent

import (
	"errors"
	"fmt"
	"math"
	"sync"
)

// Bounded assigns work to the nodes of a ring, and lets no node take much more
// than its share, however hot a key is. Work goes to the key's owner unless that
// node is full, and then to the next node clockwise that has room.
//
// A node's load is the work that it has acquired and not released. No node is
// given work that would take its load above
//
//	ceil(factor × total load × its weight / total weight)
//
// where the totals are over the nodes that have points, and include the new
// work. Work is never taken back, so a node can be above the bound after other
// work ends or the ring changes. It then gets none until it is below.
//
// Goroutines may share a Bounded, and may change its ring meanwhile.
// The zero Bounded has no nodes; use [NewBounded].
type Bounded struct {
	noJSON
	ring   *Ring
	factor float64

	mu       sync.Mutex
	snapshot *Snapshot            // the state that loads describes
	loads    []*nodeLoad          // by node index
	byName   map[string]*nodeLoad // also holds removed nodes that still have work
	total    int                  // load of the nodes that have a quota
}

type nodeLoad struct {
	load  int
	quota float64 // the fraction of the total load allowed; 0 if off the circle
}

// NewBounded returns a Bounded that follows r. The factor must be at least 1.
// A low one evens the load, and a high one keeps more keys with their owners;
// 1.25 is a common choice.
func NewBounded(r *Ring, factor float64) (*Bounded, error) {
	if r == nil {
		return nil, errors.New("consistent: the ring is nil")
	}
	if !(factor >= 1 && factor <= math.MaxFloat64) { // written this way to catch NaN
		return nil, fmt.Errorf("consistent: load factor %v is not a finite number of at least 1", factor)
	}
	return &Bounded{ring: r, factor: factor}, nil
}

// Acquire picks a node for key and adds one to its load, in one step. Pass the
// name to [Bounded.Release] when the work is done. It reports false if there are
// no nodes.
//
// It costs one hash, one lock and a step for each point of a full node that it
// passes. A single hot key can fill most nodes, and then costs about as many
// steps as there are nodes.
func (b *Bounded) Acquire(key string) (name string, ok bool) {
	if b.ring == nil {
		return "", false
	}
	position := b.ring.Snapshot().Position(key)

	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.ring.Snapshot()
	if s != b.snapshot {
		b.update(s)
	}
	if s.Len() == 0 {
		return "", false
	}
	// The quotas add up to the whole, so some node has room and the walk ends.
	total := float64(b.total + 1)
	for node := range s.circle.clockwise(s.circle.find(position)) {
		if a := b.loads[node]; float64(a.load) < a.quota*total {
			a.load++
			b.total++
			name = s.nodes[node].Name
			break
		}
	}
	return name, true
}

// Release subtracts one from a node's load, in constant time. Call it once for
// each Acquire, even if the node has left the ring: a node that comes back still
// has its unreleased work. It does nothing if the node has no load.
func (b *Bounded) Release(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.byName[name]; a != nil && a.load > 0 {
		a.load--
		if a.quota > 0 {
			b.total--
		}
	}
}

// Load returns the work that a node has acquired and not released, in constant
// time.
func (b *Bounded) Load(name string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.byName[name]; a != nil {
		return a.load
	}
	return 0
}

// update carries the loads over to a new membership.
func (b *Bounded) update(s *Snapshot) {
	byName := make(map[string]*nodeLoad, len(s.nodes))
	for name, a := range b.byName {
		if a.load > 0 {
			byName[name] = &nodeLoad{load: a.load}
		}
	}
	weight := 0.0
	for i, n := range s.nodes {
		if s.counts[i] > 0 {
			weight += n.Weight
		}
	}
	b.snapshot, b.loads, b.byName, b.total = s, make([]*nodeLoad, len(s.nodes)), byName, 0
	for i, n := range s.nodes {
		if s.counts[i] == 0 {
			continue
		}
		if byName[n.Name] == nil {
			byName[n.Name] = new(nodeLoad)
		}
		a := byName[n.Name]
		// In floats 1.1 × 10 is just over 11, and its ceiling would be 12.
		const justUnderOne = 1 - 1e-12
		a.quota = n.Weight / weight * b.factor * justUnderOne
		b.loads[i] = a
		b.total += a.load
	}
}
