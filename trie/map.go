package trie

// A Map holds values under string keys, in byte order. A key is any bytes, of
// any length. The Map keeps its own copy, so a key cut from a large string
// does not keep that string alive.
//
// The zero Map is empty and ready to use. A Map must not be copied after first
// use: call [Map.Clone]. Goroutines may read a Map together, but a writer needs
// it to itself.
//
// The body of a loop over any of its iterators may change the Map. The loop
// goes on from the key that then follows the one last yielded, so it sees
// changes ahead of it and none behind it.
//
// A key that the Map hands out shares memory with its neighbours, 64 KiB at
// most. Clone one that is to outlive the Map.
type Map[V any] struct {
	root    *branch[V] // nil when empty; its prefix is ""
	version uint64     // changes when a key comes or goes, so that loops can tell
}

// Len returns the number of keys, in constant time.
func (m *Map[V]) Len() int {
	if m.root == nil {
		return 0
	}
	return m.root.count
}

// Get returns the value under key, and whether there is one.
// It takes O(len(key)) time and allocates nothing.
func (m *Map[V]) Get(key string) (V, bool) {
	if mark, l := markOf(key), m.leafFor(key); l != nil {
		if slot := l.find(key, mark); slot >= 0 {
			return l.values[slot], true
		}
	}
	var zero V
	return zero, false
}

// Set puts v under key. It returns the value that it replaced, if any.
// It takes amortised O(len(key)) time.
func (m *Map[V]) Set(key string, v V) (old V, replaced bool) {
	if m.root == nil {
		m.root = newBranch("", child[V]{})
	}
	l, i, found := m.root.reserve(key)
	if found {
		m.root.release(key)
		slot := l.order[i]
		old, l.values[slot] = l.values[slot], v
		return old, true
	}
	l.insert(i, key, v)
	m.version++
	return old, false
}

// Delete removes key. It returns the value that was under it, if any.
// It takes amortised O(len(key)) time, and the Map shrinks as its keys go.
func (m *Map[V]) Delete(key string) (V, bool) {
	if mark, l := markOf(key), m.leafFor(key); l != nil {
		if slot := l.find(key, mark); slot >= 0 {
			v, i := l.values[slot], l.place(slot)
			m.remove(key, keySpan[V]{child[V]{leaf: l}, i, i + 1})
			return v, true
		}
	}
	var zero V
	return zero, false
}

// CountPrefix returns the number of keys that start with p.
// It takes O(len(p)) time, however many there are.
func (m *Map[V]) CountPrefix(p string) int {
	return m.span(p).len()
}

// DeletePrefix removes the keys that start with p and returns their number.
// It takes amortised O(len(p)) time, however many there are.
func (m *Map[V]) DeletePrefix(p string) int {
	s := m.span(p)
	if s.len() > 0 {
		m.remove(p, s)
	}
	return s.len()
}

// LongestPrefix returns the longest key that s starts with, and its value.
// It takes O(len(s)) time and allocates nothing.
func (m *Map[V]) LongestPrefix(s string) (key string, v V, ok bool) {
	if m.root != nil {
		if l, i := m.root.longestPrefix(s); i >= 0 {
			return l.key(i), l.value(i), true
		}
	}
	return "", v, false
}

// Clear removes every key, in constant time.
func (m *Map[V]) Clear() {
	m.root = nil
	m.version++
}

// Clone returns an independent copy of m, in O(m.Len()) time.
// Values are copied as by assignment.
func (m *Map[V]) Clone() *Map[V] {
	if m.root == nil {
		return new(Map[V])
	}
	return &Map[V]{root: m.root.clone()}
}

// leafFor returns the only leaf that could hold key, or nil.
// It reads one byte of the key at each branch and skips the bytes between,
// because the leaf compares the whole key.
func (m *Map[V]) leafFor(key string) *leaf[V] {
	for b := m.root; b != nil; {
		c := b.children[b.index(key)]
		if c.leaf != nil {
			return c.leaf
		}
		b = c.branch
	}
	return nil
}

// A keySpan is a run of neighbouring keys: places lo to hi-1 of a leaf, or
// all hi keys of a branch.
type keySpan[V any] struct {
	in     child[V]
	lo, hi int
}

func (s keySpan[V]) len() int { return s.hi - s.lo }

// span returns the keys that start with p.
func (m *Map[V]) span(p string) keySpan[V] {
	c, depth := child[V]{branch: m.root}, 0
	for c.branch != nil {
		b := c.branch
		if n := min(len(p), len(b.prefix)); p[depth:n] != b.prefix[depth:n] {
			return keySpan[V]{}
		}
		if len(p) <= len(b.prefix) {
			return keySpan[V]{c, 0, b.count}
		}
		c, depth = b.children[b.index(p)], len(b.prefix)
	}
	if c.leaf == nil {
		return keySpan[V]{}
	}
	lo := c.leaf.boundary(p, false)
	return keySpan[V]{c, lo, c.leaf.prefixEnd(lo, p)}
}

// remove deletes the keys of s, which lies on the path to key.
func (m *Map[V]) remove(key string, s keySpan[V]) {
	if s.len() == m.Len() {
		m.Clear()
		return
	}
	m.root.remove(key, s)
	m.version++
}
