// Package burst is the ordered map behind trie.Map, whose comments give the
// contract of each method. It is a burst trie: keys collect in a leaf until
// there are enough to be worth a branch.
package burst

import "sync/atomic"

// A Tree holds values under string keys, in byte order. The zero Tree is empty.
type Tree[V any] struct {
	root    *branch[V] // nil when empty; its prefix is ""
	version uint64     // changes when a loop must find its place again
	owner   owner
	shared  atomic.Bool // a snapshot has been taken since the last change
}

// Len returns the number of keys, in constant time.
func (t *Tree[V]) Len() int {
	if t.root == nil {
		return 0
	}
	return t.root.count
}

// Get returns the value under key, and whether there is one.
func (t *Tree[V]) Get(key string) (V, bool) {
	if tag, l := tagOf(key), t.leafFor(key); l != nil {
		if slot := l.find(key, tag); slot >= 0 {
			return l.values[slot], true
		}
	}
	var zero V
	return zero, false
}

// Set puts v under key.
func (t *Tree[V]) Set(key string, v V) (old V, replaced bool) {
	if t.root == nil {
		t.root = newBranch(t.owner, "", child[V]{})
	}
	t.ownRoot()
	l, place, found := t.root.reserve(key)
	if found {
		t.root.release(key)
		slot := l.order[place]
		old, l.values[slot] = l.values[slot], v
	} else {
		l.insert(place, key, v)
	}
	if !found || t.owner != 0 { // a loop may hold a leaf that was just copied
		t.version++
	}
	return old, found
}

// Delete removes key.
func (t *Tree[V]) Delete(key string) (V, bool) {
	if tag, l := tagOf(key), t.leafFor(key); l != nil {
		if slot := l.find(key, tag); slot >= 0 {
			v, i := l.values[slot], l.place(slot)
			t.remove(key, keySpan[V]{child[V]{leaf: l}, i, i + 1})
			return v, true
		}
	}
	var zero V
	return zero, false
}

// CountPrefix returns the number of keys that start with p.
func (t *Tree[V]) CountPrefix(p string) int {
	return t.span(p).len()
}

// DeletePrefix removes the keys that start with p and returns their number.
func (t *Tree[V]) DeletePrefix(p string) int {
	s := t.span(p)
	if s.len() > 0 {
		t.remove(p, s)
	}
	return s.len()
}

// LongestPrefix returns the longest key that s starts with, and its value.
func (t *Tree[V]) LongestPrefix(s string) (key string, v V, ok bool) {
	if t.root != nil {
		if l, i := t.root.longestPrefix(s); i >= 0 {
			return l.key(i), l.value(i), true
		}
	}
	return "", v, false
}

// Clear removes every key, in constant time.
func (t *Tree[V]) Clear() {
	t.root = nil
	t.version++
}

// Clone returns a copy of t that shares no node with it.
func (t *Tree[V]) Clone() Tree[V] {
	if t.root == nil {
		return Tree[V]{}
	}
	return Tree[V]{root: t.root.clone()}
}

// leafFor returns the only leaf that could hold key, or nil.
// It reads one byte of the key at each branch and skips the bytes between,
// because the leaf compares the whole key.
func (t *Tree[V]) leafFor(key string) *leaf[V] {
	for b := t.root; b != nil; {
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
func (t *Tree[V]) span(p string) keySpan[V] {
	c, depth := child[V]{branch: t.root}, 0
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
	return keySpan[V]{c, lo, c.leaf.prefixEnd(lo, c.leaf.len(), p)}
}

// remove deletes the keys of s, which lies on the path to key.
func (t *Tree[V]) remove(key string, s keySpan[V]) {
	if s.len() == t.Len() {
		t.Clear()
		return
	}
	t.ownRoot()
	t.root.remove(key, s)
	t.version++
}
