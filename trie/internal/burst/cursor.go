package burst

// A Cursor steps through the keys of a Tree in increasing order. It holds one
// leaf and no path: at the end of the leaf, or after the Tree has changed, it
// searches from the root for the key after the last one that it returned.
type Cursor[V any] struct {
	tree    *Tree[V]
	from    keyBound
	version uint64 // of the tree, when leaf was found
	leaf    *leaf[V]
	lo, hi  int // the places in leaf that are still to come
}

// Cursor returns a cursor before the first key that is not less than from.
func (t *Tree[V]) Cursor(from string) Cursor[V] {
	return Cursor[V]{tree: t, from: keyBound{key: from, step: +1, set: true}}
}

// Next moves past the next key, and returns it with its value.
func (c *Cursor[V]) Next() (key string, v V, ok bool) {
	if (c.lo == c.hi || c.version != c.tree.version) && !c.seek() {
		return "", v, false
	}
	key, v = c.leaf.key(c.lo), c.leaf.value(c.lo)
	c.from.key, c.from.exclude = key, true
	c.lo++
	return key, v, true
}

// seek finds the leaf that has the next key, and reports whether there is one.
func (c *Cursor[V]) seek() bool {
	c.leaf, c.lo, c.hi = nil, 0, 0
	if c.tree != nil && c.tree.root != nil {
		c.tree.root.leaves(c.from, func(l *leaf[V], lo, hi int) bool {
			c.version, c.leaf, c.lo, c.hi = c.tree.version, l, lo, hi
			return lo == hi
		})
	}
	return c.lo < c.hi
}
