package bitmap

import (
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
)

const (
	// golden is 2^64 divided by the golden ratio. As a multiplier it spreads
	// consecutive blocks over the buckets with almost no collisions.
	golden = 0x9e3779b97f4a7c15

	// A longer chain means that the IDs defeat golden, by chance or by design.
	// The table then takes a random multiplier, which no input can be chosen
	// to defeat. No result depends on the multiplier.
	maxChain = 8
)

// A table finds the page of a block in constant time, and lists pages in
// order. A nil table is empty.
type table struct {
	buckets    []*page // a power of two, and at least twice the pages
	multiplier uint64
	shift      uint
	count      uint64 // members of all pages
	bases      tree   // of all pages
}

func newTable() *table {
	t := &table{multiplier: golden}
	t.rehash(1)
	return t
}

func (t *table) bucket(base uint64) **page {
	return &t.buckets[base>>blockBits*t.multiplier>>(t.shift&63)]
}

// find returns the page of the block at base, or nil.
func (t *table) find(base uint64) *page {
	if t == nil {
		return nil
	}
	p := *t.bucket(base)
	for p != nil && p.base != base {
		p = p.next
	}
	return p
}

// len returns the number of pages.
func (t *table) len() int {
	if t == nil {
		return 0
	}
	return t.bases.len
}

func (t *table) insert(p *page) {
	t.bases.insert(p.base)
	t.count += uint64(p.len)
	t.link(p)
	chain := 0
	for ; p != nil; p = p.next {
		chain++
	}
	if chain > maxChain && t.multiplier == golden {
		t.multiplier = rand.Uint64() | 1
		t.rehash(t.len())
	} else if t.len() > len(t.buckets)/2 {
		t.rehash(t.len())
	}
}

func (t *table) link(p *page) {
	head := t.bucket(p.base)
	p.next, *head = *head, p
}

func (t *table) delete(p *page) {
	t.bases.delete(p.base, p.base)
	t.count -= uint64(p.len)
	link := t.bucket(p.base)
	for *link != p {
		link = &(*link).next
	}
	*link = p.next
	if t.len() < len(t.buckets)/8 {
		t.rehash(max(t.len(), 1))
	}
}

// rehash moves the pages to the fewest buckets that suit n pages.
func (t *table) rehash(n int) {
	old, width := t.buckets, uint(bits.Len(uint(2*n-1)))
	t.buckets, t.shift = make([]*page, 1<<width), 64-width
	for _, p := range old {
		for p != nil {
			next := p.next
			t.link(p)
			p = next
		}
	}
}

// between yields, in order, the pages whose blocks overlap the range from lo
// to hi. The loop body must not insert or delete a page.
func (t *table) between(lo, hi uint64) iter.Seq[*page] {
	return func(yield func(*page) bool) {
		if t == nil {
			return
		}
		for bases := range t.bases.between(baseOf(lo), hi) {
			for _, base := range bases {
				if !yield(t.find(base)) {
					return
				}
			}
		}
	}
}

func (t *table) all() iter.Seq[*page] { return t.between(0, math.MaxUint64) }

func (t *table) clone() *table {
	if t == nil {
		return nil
	}
	c := *t
	c.buckets, c.bases = make([]*page, len(t.buckets)), t.bases.clone()
	for p := range t.all() {
		c.link(p.clone())
	}
	return &c
}
