package burst

import (
	"iter"
	"strings"
)

// Ascend yields the keys from start onwards, for as long as they have the prefix.
func (t *Tree[V]) Ascend(start, prefix string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.walk(keyBound{key: start, step: +1, set: true}, prefix, yield) }
}

// Descend yields the keys in decreasing order: from start if bounded is set, and otherwise all.
func (t *Tree[V]) Descend(start string, bounded bool) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.walk(keyBound{key: start, step: -1, set: bounded}, "", yield) }
}

// Prefixes yields the keys that s starts with, and their values, shortest first.
func (t *Tree[V]) Prefixes(s string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) { t.prefixes(s, yield) }
}

// A keyBound is a point between keys where a walk starts, and the way that it goes.
type keyBound struct {
	key     string
	step    int  // +1 for increasing order, -1 for decreasing
	set     bool // if not, the walk leaves no key out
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

// walk yields the keys past from, for as long as they have the prefix. When yield
// adds or deletes a key, the nodes in hand may be stale, so the walk starts again
// from the root, just past the key that it yielded.
func (t *Tree[V]) walk(from keyBound, prefix string, yield func(string, V) bool) {
	for again := true; again && t.root != nil; {
		again = false
		version, step := t.version, from.step
		t.root.leaves(from, func(l *leaf[V], lo, hi int) bool {
			end := l.prefixEnd(lo, hi, prefix)
			i, stop := lo, end
			if step < 0 {
				i, stop = end-1, lo-1
			}
			for ; i != stop; i += step {
				key := l.key(i)
				if !yield(key, l.value(i)) {
					return false
				}
				if t.version != version {
					from, again = keyBound{key: key, step: step, set: true, exclude: true}, true
					return false
				}
			}
			return end == hi
		})
	}
}

// prefixes is like walk, for the keys that s starts with.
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

// leaves visits the keys past from, a leaf at a time, until visit returns false.
// It reports whether it reached the end.
func (b *branch[V]) leaves(from keyBound, visit func(l *leaf[V], lo, hi int) bool) bool {
	i := 0
	if from.set {
		i = b.index(from.key)
	} else if from.step < 0 {
		i = len(b.children) - 1
	}
	for ; 0 <= i && i < len(b.children); i, from.set = i+from.step, false {
		switch c := b.children[i]; {
		case c.leaf != nil:
			lo, hi := 0, c.leaf.len()
			if from.set && from.step > 0 {
				lo = c.leaf.boundary(from.key, from.exclude)
			} else if from.set {
				hi = c.leaf.boundary(from.key, !from.exclude)
			}
			if !visit(c.leaf, lo, hi) {
				return false
			}
		case c.branch != nil:
			if sub, side := from.within(c.branch.prefix, len(b.prefix)+1); side != from.step && !c.branch.leaves(sub, visit) {
				return false
			}
		}
	}
	return true
}
