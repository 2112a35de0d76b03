package burst

import (
	"iter"
	"slices"
	"strings"
)

// All yields every key and value in increasing key order.
func (t *Tree[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.forward("", "", yield) }
}

// Prefix yields the keys that start with p, and their values, in increasing
// order.
func (t *Tree[V]) Prefix(p string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.forward(p, p, yield) }
}

// From yields the keys that are not less than key, and their values, in
// increasing order.
func (t *Tree[V]) From(key string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.forward(key, "", yield) }
}

// Backward yields every key and value in decreasing key order.
func (t *Tree[V]) Backward() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.backward(keyBound{}, yield) }
}

// BackwardFrom yields the keys that are not greater than key, and their
// values, in decreasing order.
func (t *Tree[V]) BackwardFrom(key string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.backward(keyBound{key: key, set: true}, yield) }
}

// Prefixes yields the keys that s starts with, and their values, shortest first.
func (t *Tree[V]) Prefixes(s string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.prefixes(s, yield) }
}

// A keyBound is a point between keys, where a walk starts. The zero keyBound
// leaves no key out.
type keyBound struct {
	key     string
	set     bool
	exclude bool // whether the walk leaves out key itself
}

// within returns the bound as it applies to a branch with the given prefix,
// whose first depth bytes the bound's key shares: those of the parent, and the
// one that chose the branch. It also says whether the key is
// before (-1), among (0) or after (+1) the strings with that prefix.
func (k keyBound) within(prefix string, depth int) (keyBound, int) {
	if !k.set {
		return k, 0
	}
	side := strings.Compare(k.key[depth:min(len(k.key), len(prefix))], prefix[depth:])
	k.set = side == 0
	return k, side
}

// forward yields the keys from start onwards for as long as they have the
// prefix. When yield adds or deletes a key, the nodes in hand may be stale, so
// the walk starts again from the root, just past the key that it yielded.
func (t *Tree[V]) forward(start, prefix string, yield func(string, V) bool) {
	from := keyBound{key: start, set: true}
	for again := true; again && t.root != nil; {
		again = false
		version := t.version
		t.root.ascend(from, func(l *leaf[V], lo, hi int) bool {
			end := l.prefixEnd(lo, prefix)
			for i := lo; i < end; i++ {
				key := l.key(i)
				if !yield(key, l.value(i)) {
					return false
				}
				if t.version != version {
					from, again = keyBound{key: key, set: true, exclude: true}, true
					return false
				}
			}
			return end == hi
		})
	}
}

// backward is the mirror of forward.
func (t *Tree[V]) backward(from keyBound, yield func(string, V) bool) {
	for again := true; again && t.root != nil; {
		again = false
		version := t.version
		t.root.descend(from, func(l *leaf[V], lo, hi int) bool {
			for i := hi - 1; i >= lo; i-- {
				key := l.key(i)
				if !yield(key, l.value(i)) {
					return false
				}
				if t.version != version {
					from, again = keyBound{key: key, set: true, exclude: true}, true
					return false
				}
			}
			return true
		})
	}
}

// prefixes is like forward, for the keys that s starts with.
func (t *Tree[V]) prefixes(s string, yield func(string, V) bool) {
	yielded := -1 // the length of the last key
	for again := true; again && t.root != nil; {
		again = false
		version := t.version
		t.root.prefixes(s, func(key string, v V) bool {
			if len(key) <= yielded {
				return true
			}
			yielded = len(key)
			more := yield(key, v)
			again = more && t.version != version
			return more && !again
		})
	}
}

// prefixes visits the keys that s starts with, until visit returns false.
// The caller has checked that s starts with b.prefix.
func (b *branch[V]) prefixes(s string, visit func(string, V) bool) {
	i, depth := b.index(s), len(b.prefix)
	if l := b.children[0].leaf; i > 0 && l != nil && len(l.key(0)) == depth && !visit(l.key(0), l.value(0)) {
		return
	}
	switch c := b.children[i]; {
	case c.leaf != nil:
		// The head of a prefix is that of s with its last bytes cleared, so a head
		// with any other bit set rules a key out before it is fetched.
		l, head := c.leaf, headOf(s, depth)
		for i, h := range l.heads[:l.boundary(s, true)] {
			if h&^head == 0 && strings.HasPrefix(s[depth:], l.key(i)[depth:]) && !visit(l.key(i), l.value(i)) {
				return
			}
		}
	case c.branch != nil && strings.HasPrefix(s[depth:], c.branch.prefix[depth:]):
		c.branch.prefixes(s, visit)
	}
}

// ascend visits the keys after from, a leaf at a time, until visit returns
// false. It reports whether it reached the end.
func (b *branch[V]) ascend(from keyBound, visit func(l *leaf[V], lo, hi int) bool) bool {
	children, depth := b.children, len(b.prefix)
	if from.set {
		children = children[b.index(from.key):]
	}
	for _, c := range children {
		switch {
		case c.leaf != nil:
			lo := 0
			if from.set {
				lo = c.leaf.boundary(from.key, from.exclude)
			}
			if !visit(c.leaf, lo, c.leaf.len()) {
				return false
			}
		case c.branch != nil:
			if sub, side := from.within(c.branch.prefix, depth+1); side <= 0 && !c.branch.ascend(sub, visit) {
				return false
			}
		}
		from.set = false
	}
	return true
}

// descend is the mirror of ascend.
func (b *branch[V]) descend(from keyBound, visit func(l *leaf[V], lo, hi int) bool) bool {
	children, depth := b.children, len(b.prefix)
	if from.set {
		children = children[:b.index(from.key)+1]
	}
	for _, c := range slices.Backward(children) {
		switch {
		case c.leaf != nil:
			hi := c.leaf.len()
			if from.set {
				hi = c.leaf.boundary(from.key, !from.exclude)
			}
			if !visit(c.leaf, 0, hi) {
				return false
			}
		case c.branch != nil:
			if sub, side := from.within(c.branch.prefix, depth+1); side >= 0 && !c.branch.descend(sub, visit) {
				return false
			}
		}
		from.set = false
	}
	return true
}
