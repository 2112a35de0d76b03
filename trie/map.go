package trie

import (
	"iter"

	"github.com/sysalgo/sysalgo/internal/frame"
	"github.com/sysalgo/sysalgo/trie/internal/burst"
)

type noJSON = frame.NoJSON

// A Map holds values under string keys, in byte order. A key is any bytes, of
// any length. The Map keeps its own copy, so a key cut from a large string
// does not keep that string alive.
//
// The zero Map is empty and ready to use. A Map must not be copied after first
// use: call [Map.Clone] or [Map.Snapshot]. Goroutines may read a Map together,
// but a writer needs it to itself.
//
// The body of a loop over any of its iterators may change the Map. The loop
// continues after the key that it last yielded, so it sees the changes ahead of
// that key and none behind it.
//
// A key that the Map returns shares up to 64 KiB of memory with its neighbours.
// Use [strings.Clone] on a key that you keep for longer than the Map.
//
// A Map has no saved form, and is an error in JSON. To save one, write out
// [Map.All].
type Map[V any] struct {
	noJSON
	tree burst.Tree[V]
}

// Len returns the number of keys, in constant time.
func (m *Map[V]) Len() int { return m.tree.Len() }

// Get returns the value under key, and whether there is one.
// It takes O(len(key)) time and allocates nothing.
func (m *Map[V]) Get(key string) (V, bool) { return m.tree.Get(key) }

// Set puts v under key. It returns the value that it replaced, if any.
// It takes amortised O(len(key)) time.
func (m *Map[V]) Set(key string, v V) (old V, replaced bool) { return m.tree.Set(key, v) }

// Delete removes key. It returns the value that was under it, if any.
// It takes amortised O(len(key)) time, and the Map shrinks as its keys go.
func (m *Map[V]) Delete(key string) (V, bool) { return m.tree.Delete(key) }

// CountPrefix returns the number of keys that start with p.
// It takes O(len(p)) time, however many there are.
func (m *Map[V]) CountPrefix(p string) int { return m.tree.CountPrefix(p) }

// DeletePrefix removes the keys that start with p and returns their number.
// It takes amortised O(len(p)) time, however many there are.
func (m *Map[V]) DeletePrefix(p string) int { return m.tree.DeletePrefix(p) }

// LongestPrefix returns the longest key that s starts with, and its value.
// It takes O(len(s)) time and allocates nothing.
func (m *Map[V]) LongestPrefix(s string) (key string, v V, ok bool) { return m.tree.LongestPrefix(s) }

// Clear removes every key, in constant time.
func (m *Map[V]) Clear() { m.tree.Clear() }

// Clone returns an independent copy of m, in O(m.Len()) time.
// Values are copied as by assignment.
func (m *Map[V]) Clone() *Map[V] { return &Map[V]{tree: m.tree.Clone()} }

// Snapshot returns an independent copy of m, in constant time. The two share
// their nodes, and each copies one the first time that it changes it.
//
// Snapshot counts as a read of m, so goroutines may call it together. They may
// then use the snapshot with no lock while m goes on changing.
func (m *Map[V]) Snapshot() *Map[V] { return &Map[V]{tree: m.tree.Snapshot()} }

// All yields every key and value in increasing key order.
// Like the other iterators, it takes amortised constant time for each key and
// allocates nothing. See [Map] for loops that change the Map.
func (m *Map[V]) All() iter.Seq2[string, V] { return m.tree.Ascend("", "") }

// Prefix yields the keys that start with p, and their values, in increasing
// order. Each takes at most O(len(p)) time.
func (m *Map[V]) Prefix(p string) iter.Seq2[string, V] { return m.tree.Ascend(p, p) }

// Prefixes yields the keys that s starts with, and their values, shortest first.
// The whole loop takes O(len(s)) time.
func (m *Map[V]) Prefixes(s string) iter.Seq2[string, V] { return m.tree.Prefixes(s) }

// From yields the keys that are not less than key, and their values, in
// increasing order. The key need not be in the Map.
func (m *Map[V]) From(key string) iter.Seq2[string, V] { return m.tree.Ascend(key, "") }

// Backward yields every key and value in decreasing key order.
func (m *Map[V]) Backward() iter.Seq2[string, V] { return m.tree.Descend("", false) }

// BackwardFrom yields the keys that are not greater than key, and their
// values, in decreasing order. The key need not be in the Map.
func (m *Map[V]) BackwardFrom(key string) iter.Seq2[string, V] { return m.tree.Descend(key, true) }

// A Cursor steps through the keys of a [Map] in increasing order, for code that
// cannot be one loop, such as a merge of several maps. The zero Cursor has no
// keys. A copy of a Cursor continues from the same place, independently.
//
// [Cursor.Next] reads the Map. Between calls the Map may change, as it may in a
// loop. To step while another goroutine writes, use a cursor over a [Map.Snapshot].
type Cursor[V any] struct {
	noJSON
	cursor burst.Cursor[V]
}

// Cursor returns a cursor before the first key that is not less than from.
// The key need not be in the Map.
func (m *Map[V]) Cursor(from string) Cursor[V] { return Cursor[V]{cursor: m.tree.Cursor(from)} }

// Next returns the next key and its value, or false if there is none. It
// allocates nothing. It takes O(len(key)) time at most, and usually constant time.
func (c *Cursor[V]) Next() (key string, v V, ok bool) { return c.cursor.Next() }
