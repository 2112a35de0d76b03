package burst

import (
	"math/bits"
	"slices"
	"strings"
)

// A Tree is a trie only near its root. A lookup costs what its cache misses
// cost, and a node for every fork would be a miss for every fork. So keys live
// in sorted leaves of up to 128, and a branch exists only for a prefix that has
// outgrown a leaf.
//
// A branch shares out its keys by the byte that follows its prefix. Each child
// takes a range of those bytes, so that rare letters share a leaf:
//
//	                branch "car"
//	end to 'a'    'b' to 'c'       'd'          'e' to 0xff
//	    |             |             |                |
//	leaf: car,    leaf: carb,   branch "card"   leaf: care, cargo,
//	carafe ...    carcass ...                   carp, cart ...
//
// These hold between calls:
//   - The first range starts with "end": the key that equals the prefix.
//   - A child that is a branch has a range of one byte.
//   - A child with no keys is nil, and has only branches as neighbours.
//   - A branch below the root holds more than mergeKeys keys. If a removal
//     has just passed it, they are not all in one further branch.
type branch[V any] struct {
	children []child[V]
	prefix   string    // all that comes before the byte that picks a child
	before   [4]uint8  // the bits set in the earlier words of starts
	starts   [4]uint64 // bit c is set if a child's range starts at byte c

	// inline is the array behind children until they outgrow it, which saves a cache miss.
	inline [5]child[V]

	count int // keys below
	owner owner
}

// A child is a branch, a leaf or, with both nil, a range that has no keys.
type child[V any] struct {
	branch *branch[V]
	leaf   *leaf[V]
}

func (c child[V]) len() int {
	switch {
	case c.leaf != nil:
		return c.leaf.len()
	case c.branch != nil:
		return c.branch.count
	}
	return 0
}

// newBranch returns a branch with one range, which holds c.
func newBranch[V any](o owner, prefix string, c child[V]) *branch[V] {
	b := &branch[V]{prefix: strings.Clone(prefix), count: c.len(), owner: o}
	b.children = append(b.inline[:0], c)
	return b
}

// index returns the place of the child whose range holds key.
func (b *branch[V]) index(key string) int {
	if len(key) <= len(b.prefix) {
		return 0
	}
	return b.rank(key[len(b.prefix)])
}

// rank returns the place of the child whose range holds the byte c.
func (b *branch[V]) rank(c byte) int {
	return int(b.before[c/64]) + bits.OnesCount64(b.starts[c/64]<<(63-c%64))
}

// toggleStart starts or ends a range at byte c.
func (b *branch[V]) toggleStart(c byte) {
	b.starts[c/64] ^= 1 << (c % 64)
	for w := 1; w < len(b.starts); w++ {
		b.before[w] = b.before[w-1] + uint8(bits.OnesCount64(b.starts[w-1]))
	}
}

// startRange makes a range start at byte c, and returns its place.
// If the range is new, it has no keys.
func (b *branch[V]) startRange(c byte) int {
	if b.starts[c/64]>>(c%64)&1 == 0 {
		b.toggleStart(c)
		b.children = slices.Insert(b.children, b.rank(c), child[V]{})
		if len(b.children) > len(b.inline) {
			clear(b.inline[:]) // or it would keep old leaves alive
		}
	}
	return b.rank(c)
}

// dropRange drops child i, which is not the first, and adds its range to the one before.
func (b *branch[V]) dropRange(i int) {
	w := len(b.before) - 1
	for int(b.before[w]) >= i {
		w--
	}
	word := b.starts[w]
	for range i - 1 - int(b.before[w]) {
		word &= word - 1
	}
	b.toggleStart(byte(64*w + bits.TrailingZeros64(word)))
	if b.children = slices.Delete(b.children, i, i+1); cap(b.children) > len(b.inline) {
		b.children = shrunk(b.children)
	}
}

// reserve returns the leaf and place where key is, or where there is room for it.
// It adds one to the count of each branch on the path, whether or not the key is
// found, so that a new key costs only one descent.
func (b *branch[V]) reserve(key string) (l *leaf[V], place int, found bool) {
	for {
		i, depth := b.index(key), len(b.prefix)
		c := &b.children[i]
		switch {
		case c.branch != nil:
			// The byte at depth matches, since it chose the child.
			if p := c.branch.prefix; len(p) > depth+1 && !strings.HasPrefix(key[depth:], p[depth:]) {
				fork := newBranch(b.owner, key[:depth+commonPrefixLen(key[depth:], p[depth:])], child[V]{})
				fork.count = c.branch.count
				fork.adopt(c.branch)
				c.branch = fork
			}
			ownBranch(&c.branch, b.owner)
			b.count++
			b = c.branch
		case c.leaf == nil:
			c.leaf = &leaf[V]{depth: depth, owner: b.owner}
		default:
			c.leaf.prefetch()
			ownLeaf(&c.leaf, b.owner)
			if place, found := c.leaf.search(key); found || c.leaf.len() < leafKeys {
				b.count++
				return c.leaf, place, found
			}
			b.split(i)
		}
	}
}

// release undoes the counting of reserve, for a key that was there already.
func (b *branch[V]) release(key string) {
	for ; b != nil; b = b.children[b.index(key)].branch {
		b.count--
	}
}

// split divides the range of the full leaf i as evenly as it can. If one byte
// has all the keys, the leaf moves down into a new branch, to be divided there.
func (b *branch[V]) split(i int) {
	l, depth := b.children[i].leaf, len(b.prefix)
	first, last := l.key(0), l.key(l.len()-1)
	if n := commonPrefixLen(first[depth:], last[depth:]); n > 0 {
		b.children[i] = child[V]{}
		l.setDepth(depth + n)
		b.adopt(newBranch(b.owner, first[:depth+n], child[V]{leaf: l}))
		return
	}
	at := l.middle()
	right := b.startRange(l.key(at)[depth])
	b.children[right].leaf = l.splitOff(at)
}

// adopt gives sub a one-byte range, cut from a range that has no keys.
func (b *branch[V]) adopt(sub *branch[V]) {
	c := sub.prefix[len(b.prefix)]
	i := b.startRange(c)
	b.children[i].branch = sub
	if c < 0xff {
		b.merge(b.startRange(c + 1))
	}
	b.merge(i - 2)
}

// merge joins children i and i+1, if both exist and one leaf would serve them.
func (b *branch[V]) merge(i int) {
	if i < 0 || i+1 >= len(b.children) {
		return
	}
	left, right := &b.children[i], b.children[i+1]
	switch {
	case left.branch != nil || right.branch != nil:
		return
	case left.leaf == nil:
		*left = right
	case right.leaf == nil:
	case left.len()+right.len() <= mergeKeys:
		left.leaf = b.joinLeaves(*left, right)
	default:
		return
	}
	b.dropRange(i + 1)
}

// remove deletes the keys of s, which lies on the path to key, and undoes the
// splits that the keys left behind do not need.
func (b *branch[V]) remove(key string, s keySpan[V]) {
	i := b.index(key)
	c := &b.children[i]
	switch {
	case c.len() == s.len():
		*c = child[V]{}
	case c.leaf != nil:
		ownLeaf(&c.leaf, b.owner)
		c.leaf.remove(s.lo, s.hi)
	default:
		ownBranch(&c.branch, b.owner)
		c.branch.remove(key, s)
		*c = c.branch.simplified(b)
	}
	b.count -= s.len()
	if c.branch == nil {
		b.merge(i)
		b.merge(i - 1)
	}
}

// simplified returns what should stand in the place of b after a removal.
func (b *branch[V]) simplified(parent *branch[V]) child[V] {
	if b.count <= mergeKeys {
		return child[V]{leaf: parent.joinLeaves(b.children...)}
	}
	// A lone branch has an empty range before it and at most one after it.
	if n := len(b.children); n == 2 || n == 3 {
		if c := b.children[1]; c.branch != nil && c.branch.count == b.count {
			return c
		}
	}
	return child[V]{branch: b}
}

// longestPrefix returns the leaf and place of the longest key below b that s
// starts with, or a place of -1. The caller has checked that s starts with b.prefix.
func (b *branch[V]) longestPrefix(s string) (*leaf[V], int) {
	depth := len(b.prefix)
	switch c := b.children[b.index(s)]; {
	case c.leaf != nil:
		if i := c.leaf.longestPrefix(s); i >= 0 {
			return c.leaf, i
		}
	case c.branch != nil && strings.HasPrefix(s[depth:], c.branch.prefix[depth:]):
		if l, i := c.branch.longestPrefix(s); i >= 0 {
			return l, i
		}
	}
	if l := b.children[0].leaf; l != nil && len(l.key(0)) == depth {
		return l, 0
	}
	return nil, -1
}

func commonPrefixLen(a, b string) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}

// shrunk returns s, in a smaller array if most of its own is unused.
func shrunk[E any](s []E) []E {
	if len(s) <= cap(s)/3 {
		return append([]E(nil), s...)
	}
	return s
}
