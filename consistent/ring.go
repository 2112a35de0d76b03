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
	return r.update(func(Node) bool { return true }, nodes)
}

// Add adds nodes in one step, replacing any of the same name. It checks them as
// [Ring.Set] does. After an error the ring is as it was.
func (r *Ring) Add(nodes ...Node) error {
	nodes = slices.SortedFunc(slices.Values(nodes), byName)
	return r.update(func(n Node) bool {
		_, replaced := search(nodes, n.Name)
		return replaced
	}, nodes)
}

// Remove removes nodes in one step. It ignores names that are not on the ring.
func (r *Ring) Remove(names ...string) {
	names = slices.Sorted(slices.Values(names))
	_ = r.update(func(n Node) bool { // only added nodes can be refused
		_, removed := slices.BinarySearch(names, n.Name)
		return removed
	}, nil)
}

// update takes out the nodes that leave, and puts in the added ones.
func (r *Ring) update(leaves func(Node) bool, added []Node) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.Snapshot()
	nodes, err := canonical(append(slices.DeleteFunc(s.Nodes(), leaves), added...))
	if err == nil && len(added) > 0 {
		err = s.config.checkSize(nodes)
	}
	if err == nil && !slices.Equal(s.members, nodes) {
		r.current.Store(s.with(nodes))
	}
	return err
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
