package burst

import (
	"slices"
	"strings"
)

// insert puts a copy of key at place i. The leaf must not be full.
func (l *leaf[V]) insert(i int, key string, v V) {
	n := l.len()
	if n == cap(l.values) {
		l.values = append(valuesFor[V](n), l.values...)
	}
	if len(key) >= longKey {
		key = strings.Clone(key)
	} else if l.buf.Cap()-len(l.text) < len(key) {
		l.growText(len(key))
	}
	l.slots[n], l.values = l.store(key, tagOf(key)), append(l.values, v)
	copy(l.order[i+1:], l.order[i:n])
	copy(l.heads[i+1:], l.heads[i:n])
	l.order[i], l.heads[i] = uint8(n), headOf(key, l.depth)
}

// setDepth readies the leaf for a parent whose prefix has length depth.
func (l *leaf[V]) setDepth(depth int) {
	l.depth = depth
	for i := range l.len() {
		l.heads[i] = headOf(l.key(i), depth)
	}
}

// valuesFor returns an empty slice with room for more than n values.
func valuesFor[V any](n int) []V {
	return slices.Grow([]V(nil), min(2*n+1, leafKeys))
}

// growText makes room in the text for n more bytes.
func (l *leaf[V]) growText(n int) {
	old := l.text
	if len(old) > l.packed {
		l.repack(2*l.packed + n)
		return
	}
	size := 2*len(old) + n
	if l.buf.Cap() == 0 {
		size = len(old) + n // the leaf is a new copy, and may soon be copied again
	}
	l.buf.Reset()
	l.buf.Grow(size)
	l.buf.WriteString(old)
	l.text = l.buf.String()
}

// store adds key to the text, or to the long keys, and returns its slot.
// It copies the key only if it is short.
func (l *leaf[V]) store(key string, tag keyTag) keySlot {
	if len(key) >= longKey {
		l.long = append(l.long, key)
		return keySlot{tag, uint16(len(l.long) - 1)}
	}
	at := l.buf.Len()
	l.buf.WriteString(key)
	l.text, l.packed = l.buf.String(), l.packed+len(key)
	return keySlot{tag, uint16(at)}
}

// repack moves the keys to a new text of the given capacity, and lets go of
// those that have been removed.
func (l *leaf[V]) repack(capacity int) {
	text, long := l.text, l.long
	l.buf.Reset()
	l.buf.Grow(capacity)
	l.text, l.long, l.packed = "", nil, 0
	for i, s := range l.slots[:l.len()] {
		l.slots[i] = l.store(s.key(text, long), s.tag)
	}
}

// packedLen returns how many bytes of text the keys at places lo to hi-1 take.
func (l *leaf[V]) packedLen(lo, hi int) int {
	n := 0
	for _, slot := range l.order[lo:hi] {
		if size := l.slots[slot].size(); size < longKey {
			n += size
		}
	}
	return n
}

// remove deletes the keys at places lo to hi-1.
func (l *leaf[V]) remove(lo, hi int) {
	l.packed -= l.packedLen(lo, hi)
	copy(l.heads[lo:], l.heads[hi:l.len()])
	anyLong := false
	for i := hi - 1; i >= lo; i-- {
		// The key in the last slot moves to the one that falls free.
		free, last := l.order[i], l.len()-1
		anyLong = anyLong || l.slots[free].size() == longKey
		l.slots[free], l.values[free] = l.slots[last], l.values[last]
		l.order[l.place(last)] = free
		copy(l.order[i:last], l.order[i+1:])
		l.values = slices.Delete(l.values, last, last+1)
	}
	l.values = shrunk(l.values)
	if anyLong || l.packed < max(l.buf.Cap(), len(l.text))/3 {
		l.repack(l.packed)
	}
}

// middle returns the place nearest the middle of the leaf where the byte after
// the parent's prefix changes. There must be one.
func (l *leaf[V]) middle() int {
	changes := func(i int) bool {
		a, b := l.key(i-1), l.key(i)
		return len(a) == l.depth || a[l.depth] != b[l.depth]
	}
	for lo, hi := l.len()/2, l.len()/2; ; lo, hi = lo-1, hi+1 {
		if changes(hi) {
			return hi
		}
		if changes(lo) {
			return lo
		}
	}
}

// newLeaf returns an empty leaf with room for keys keys and size bytes of text.
func newLeaf[V any](o owner, depth, keys, size int) *leaf[V] {
	l := &leaf[V]{owner: o, depth: depth, values: valuesFor[V](keys)}
	l.buf.Grow(size)
	return l
}

// extend appends the keys at places lo to hi-1 of from, which must sort last.
func (l *leaf[V]) extend(from *leaf[V], lo, hi int) {
	for i := lo; i < hi; i++ {
		n, key := l.len(), from.key(i)
		l.slots[n] = l.store(key, from.slots[from.order[i]].tag)
		l.order[n], l.heads[n] = uint8(n), headOf(key, l.depth)
		l.values = append(l.values, from.value(i))
	}
}

// splitOff moves the keys from place i onwards to a new leaf.
func (l *leaf[V]) splitOff(i int) *leaf[V] {
	n := l.len()
	right := newLeaf[V](l.owner, l.depth, n-i, 2*l.packedLen(i, n))
	right.extend(l, i, n)
	l.remove(i, n)
	return right
}

// joinLeaves returns a new leaf for b, with the keys of neighbouring children, none
// of which is a branch.
func (b *branch[V]) joinLeaves(children ...child[V]) *leaf[V] {
	keys, size := 0, 0
	for _, c := range children {
		if c.leaf != nil {
			keys, size = keys+c.leaf.len(), size+c.leaf.packed
		}
	}
	l := newLeaf[V](b.owner, len(b.prefix), keys, size)
	for _, c := range children {
		if c.leaf != nil {
			l.extend(c.leaf, 0, c.leaf.len())
		}
	}
	return l
}
