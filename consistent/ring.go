package consistent

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sysalgo/sysalgo/internal/frame"
)

type noJSON = frame.NoJSON

// A Ring assigns keys to a changing set of nodes. The zero Ring is empty and
// has the default Config.
//
// Goroutines may share a Ring. Reads take no lock: a change builds a new
// [Snapshot] aside and swaps it in, so a reader sees all of it or none.
// A change copies all the points on the ring, so make many changes in one call.
//
// A Ring has no saved form, and is an error in JSON. Save its Config and
// [Snapshot.Nodes], which give the same placement again.
type Ring struct {
	noJSON
	mu      sync.Mutex // orders changes
	current atomic.Pointer[Snapshot]
}

// empty is the state of the zero Ring.
var empty Snapshot

// New returns a ring of the given nodes. It checks them as [Ring.Set] does.
func New(c Config, nodes ...Node) (*Ring, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	r := new(Ring)
	r.current.Store(&Snapshot{config: c})
	if err := r.Set(nodes...); err != nil {
		return nil, err
	}
	return r, nil
}

// Set replaces all the nodes in one step. A name may be repeated only with the
// same weight and zone. After an error the ring is as it was.
func (r *Ring) Set(nodes ...Node) error {
	nodes, err := canonical(nodes)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.Snapshot().config.checkSize(nodes); err != nil {
		return err
	}
	r.publish(nodes)
	return nil
}

// Add adds nodes in one step, replacing any of the same name. It checks them as
// [Ring.Set] does. After an error the ring is as it was.
func (r *Ring) Add(nodes ...Node) error {
	added, err := canonical(nodes)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.Snapshot()
	all := slices.DeleteFunc(s.Nodes(), func(n Node) bool {
		_, replaced := search(added, n.Name)
		return replaced
	})
	all = append(all, added...)
	slices.SortFunc(all, byName)
	if err := s.config.checkSize(all); err != nil {
		return err
	}
	r.publish(all)
	return nil
}

// Remove removes nodes in one step. It ignores names that are not on the ring.
func (r *Ring) Remove(names ...string) {
	names = slices.Sorted(slices.Values(names))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.publish(slices.DeleteFunc(r.Snapshot().Nodes(), func(n Node) bool {
		_, removed := slices.BinarySearch(names, n.Name)
		return removed
	}))
}

// publish makes canonical nodes the membership. The caller holds r.mu.
func (r *Ring) publish(nodes []Node) {
	if s := r.Snapshot(); !slices.Equal(s.members, nodes) {
		r.current.Store(s.with(nodes))
	}
}

// Snapshot returns the present state, in constant time.
func (r *Ring) Snapshot() *Snapshot {
	if s := r.current.Load(); s != nil {
		return s
	}
	return &empty
}

// Clone returns an independent ring with the same Config and nodes, in constant
// time. Change the clone and call [Diff] to see what a change would move.
func (r *Ring) Clone() *Ring {
	clone := new(Ring)
	clone.current.Store(r.Snapshot())
	return clone
}

// Len returns the number of nodes.
func (r *Ring) Len() int { return r.Snapshot().Len() }

// Get returns the node that owns key: the one with the first point clockwise.
// It reports false if there are no nodes. It costs one hash of the key and
// constant expected time.
func (r *Ring) Get(key string) (name string, ok bool) { return r.Snapshot().Get(key) }

// AppendReplicas appends the names of up to n distinct nodes for key, owner
// first. [Snapshot.AppendReplicas] gives the order and the cost.
func (r *Ring) AppendReplicas(dst []string, key string, n int) []string {
	return r.Snapshot().AppendReplicas(dst, key, n)
}
